#include "enclosing.h"

#include "file_copy.h"

#include "os/os.h"
#include "profile/profile.h"
#include "record/enclosing.h"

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

static bool settle_link(const char *name, void *folder)
{
    char path[2 * LW_PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s", (const char *)folder, name);
    struct stat status;
    if (lw_is_recording_file(name) && lstat(path, &status) == 0 && S_ISLNK(status.st_mode) &&
        status.st_uid == geteuid())
        cli_copy_if_finished(path, folder, name);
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
