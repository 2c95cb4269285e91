/* Choosing the folder of a recording. On failure these print the cause and return null. */
#ifndef LW_CLI_LAUNCH_FOLDER_H
#define LW_CLI_LAUNCH_FOLDER_H

#include <stdbool.h>

#define CLI_RUNS_FOLDER "lapwing-runs"

/* Creates `requested`, or if that is null a new folder under lapwing-runs/. A folder that holds
 * a recording is refused, unless `append` is set or this process is a rank of a job.
 * The caller frees the path. */
char *cli_folder_create(const char *requested, bool append);

/* Whether it does. It prints nothing. */
bool cli_folder_holds_recording(const char *path);

/* The newest folder under lapwing-runs/. The caller frees the path. */
char *cli_folder_newest(void);

/* Whether there is one. It prints nothing. */
bool cli_folder_has_runs(void);

#endif
