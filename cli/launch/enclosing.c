#include "cli/launch/enclosing.h"

#include "cli/launch/file_copy.h"
#include "profile/read/folder.h"

#include "os/output_folder.h"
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

struct handover {
    const char *from, *to;
    struct timespec since;
};

static bool is_before(struct timespec left, struct timespec right)
{
    return left.tv_sec != right.tv_sec ? left.tv_sec < right.tv_sec : left.tv_nsec < right.tv_nsec;
}

/* Another user chose the name, so it replaces nothing. */
static bool hand_up_file(const char *name, void *context)
{
    const struct handover *handover = context;
    const char *file = lw_os_output_file_name(name);
    char from[2 * LW_PATH_BYTES], to[2 * LW_PATH_BYTES];
    snprintf(from, sizeof from, "%s/%s", handover->from, name);
    snprintf(to, sizeof to, "%s/%s", handover->to, file);
    struct stat status;
    if (file != name && lw_is_recording_file(file) && lstat(from, &status) == 0 &&
        S_ISREG(status.st_mode) && !is_before(status.st_mtim, handover->since) &&
        link(from, to) != 0 && errno != EEXIST && lstat(to, &status) != 0)
        cli_copy_if_finished(from, handover->to, file);
    return true;
}

void cli_enclosing_hand_up(const char *folder, struct timespec since)
{
    for (size_t i = 0; i < LW_ENCLOSING_RUNS; i++) {
        struct handover handover = {folder, lw_os_setting(lw_enclosing_settings[i]), since};
        if (handover.to && strcmp(handover.to, folder) != 0)
            lw_os_output_visit(folder, hand_up_file, &handover);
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
        const char *folder = lw_os_output_or_spare(lw_os_setting(lw_enclosing_settings[i]));
        if (folder)
            lw_os_folder_visit(folder, settle_link, (void *)folder);
    }
}
