#include "cli/launch/file_copy.h"

#include "cli/cli.h"

#include "os/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int write_copy(const struct lw_os_view *view, const char *folder, const char *name)
{
    char draft[LW_PATH_BYTES + 16], path[2 * LW_PATH_BYTES];
    snprintf(draft, sizeof draft, "%s/.copy-XXXXXX", folder);
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int file = mkstemp(draft);
    FILE *stream = file < 0 ? NULL : fdopen(file, "w");
    if (!stream)
        return errno;
    bool is_written = !view->size || fwrite(view->base, view->size, 1, stream) == 1;
    int error = fclose(stream) == 0 && is_written && rename(draft, path) == 0 ? 0 : errno;
    if (error)
        unlink(draft);
    return error;
}

bool cli_copy_if_finished(const char *from, const char *folder, const char *name)
{
    struct lw_os_view view;
    if (lw_os_view_open(&view, from) != 0)
        return false;
    int error = view.in_use ? EBUSY : write_copy(&view, folder, name);
    if (error && !view.in_use)
        cli_fail("%s still depends on %s, which could not be copied: %s", folder, from,
                 strerror(error));
    lw_os_view_close(&view);
    return !error;
}
