#include "enclosing.h"

#include "cli.h"

#include "os/os.h"
#include "profile/profile.h"
#include "record/enclosing.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void cli_enclosing_announce(const char *folder)
{
    for (size_t i = 0; i < LW_ENCLOSING_RUNS; i++) {
        const char *taken = lw_os_setting(lw_enclosing_settings[i]);
        if (!taken)
            setenv(lw_enclosing_settings[i], folder, 1);
        if (!taken || strcmp(taken, folder) == 0)
            return;
    }
}

static int replace_with_copy(const char *folder, const char *link, const struct lw_os_view *view)
{
    char draft[LW_PATH_BYTES + 16];
    snprintf(draft, sizeof draft, "%s/.copy-XXXXXX", folder);
    int file = mkstemp(draft);
    FILE *stream = file < 0 ? NULL : fdopen(file, "w");
    if (!stream)
        return errno;
    bool is_written = fwrite(view->base, 1, view->size, stream) == view->size;
    int error = fclose(stream) == 0 && is_written && rename(draft, link) == 0 ? 0 : errno;
    if (error)
        unlink(draft);
    return error;
}

static bool settle_link(const char *name, void *folder)
{
    char path[2 * LW_PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s", (const char *)folder, name);
    struct stat status;
    struct lw_os_view view;
    if (!lw_is_recording_file(name) || lstat(path, &status) != 0 || !S_ISLNK(status.st_mode) ||
        status.st_uid != geteuid() || lw_os_view_open(&view, path) != 0)
        return true;
    int error = view.base && !view.in_use ? replace_with_copy(folder, path, &view) : 0;
    if (error)
        cli_fail("%s stays a link, since it could not be copied: %s", path, strerror(error));
    lw_os_view_close(&view);
    return true;
}

void cli_enclosing_settle(void)
{
    for (size_t i = 0; i < LW_ENCLOSING_RUNS; i++) {
        const char *folder = lw_os_setting(lw_enclosing_settings[i]);
        if (folder)
            lw_os_folder_visit(folder, settle_link, (void *)folder);
    }
}
