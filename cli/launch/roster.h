/* How the `lapwing run`s of one job's ranks agree on a folder, and on who prints the summary.
 * They share a hidden file, and none ever waits for another to start or end. */
#ifndef LW_CLI_LAUNCH_ROSTER_H
#define LW_CLI_LAUNCH_ROSTER_H

#include "record/job.h"

#include <stdbool.h>

struct cli_roster {
    struct lw_job job;
    int file; /* -1 if there is no roster. */
    char *path;
};

/* As cli_folder_create, except that ranks which name no folder all get the same new one. */
char *cli_roster_join(struct cli_roster *roster, const char *requested, bool append);

/* Returns whether this process is to print the summary: outside a job always, and in one if it is
 * the first to fail, or else the last to end. */
bool cli_roster_leave(struct cli_roster *roster, bool failed);

#endif
