#include "cli/launch/spare_folder.h"

#include "cli/launch/file_copy.h"
#include "profile/read/folder.h"

#include "os/output_folder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* Not under TMPDIR, which may be private. */
#define OUTER_PREFIX "/tmp/lapwing"

static void remove_if_empty(struct cli_spare_folder *spare)
{
    if (rmdir(spare->inner) != 0 && access(spare->inner, F_OK) == 0)
        return;
    rmdir(spare->outer);
    unlink(spare->link);
    spare->outer[0] = '\0';
}

void cli_spare_folder_open(struct cli_spare_folder *spare, const char *recording)
{
    *spare = (struct cli_spare_folder){.outer = OUTER_PREFIX "-XXXXXX", .recording = recording};
    uint64_t secret[2];
    if (!lw_os_may_lose_paths() || getentropy(secret, sizeof secret) != 0 ||
        !mkdtemp(spare->outer)) {
        spare->outer[0] = '\0';
        return;
    }
    snprintf(spare->inner, sizeof spare->inner, "%s/%016" PRIx64 "%016" PRIx64, spare->outer,
             secret[0], secret[1]);
    snprintf(spare->link, sizeof spare->link, "%s/" LW_DROP_PARENT "%s", recording,
             spare->outer + strlen(OUTER_PREFIX));
    if (mkdir(spare->inner, 0700) != 0 || chmod(spare->inner, 01777) != 0 ||
        chmod(spare->outer, 0711) != 0 || symlink(spare->inner, spare->link) != 0 ||
        setenv(LW_SPARE_FOLDER, spare->inner, 1) != 0 || setenv(LW_SPARE_FOR, recording, 1) != 0)
        remove_if_empty(spare);
}

/* Another user chose the name, so it replaces nothing. */
static bool move_file(const char *name, void *context)
{
    const struct cli_spare_folder *spare = context;
    char from[LW_PATH_BYTES], to[2 * LW_PATH_BYTES];
    snprintf(from, sizeof from, "%s/%s", spare->inner, name);
    snprintf(to, sizeof to, "%s/%s", spare->recording, name);
    struct stat status;
    if (lw_is_recording_file(name) && lstat(from, &status) == 0 && S_ISREG(status.st_mode) &&
        lstat(to, &status) != 0 && cli_copy_if_finished(from, spare->recording, name))
        unlink(from);
    return true;
}

void cli_spare_folder_close(struct cli_spare_folder *spare)
{
    if (!spare->outer[0])
        return;
    lw_os_folder_visit(spare->inner, move_file, spare);
    remove_if_empty(spare);
}
