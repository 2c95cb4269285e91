/* Where a program records that was started as another user, and may not write to the recording's
 * folder. Only the launcher's tree knows the path. The recording links to it until the run ends. */
#ifndef LW_CLI_LAUNCH_SPARE_FOLDER_H
#define LW_CLI_LAUNCH_SPARE_FOLDER_H

#include "os/os.h"

struct cli_spare_folder {
    char outer[32], inner[80]; /* Empty if there is none. */
    char link[LW_PATH_BYTES];
    const char *recording;
};

/* Makes one for `recording`, an absolute path, if our children could change user. */
void cli_spare_folder_open(struct cli_spare_folder *spare, const char *recording);

/* Moves its files into the recording and removes it. Those still being written stay. */
void cli_spare_folder_close(struct cli_spare_folder *spare);

#endif
