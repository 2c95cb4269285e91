/* How the `lapwing run`s of one job's ranks agree on a folder, and on who prints the summary.
 * They share a hidden file, and none ever waits for another to start or end. */
#ifndef LW_CLI_LAUNCH_JOB_FILE_H
#define LW_CLI_LAUNCH_JOB_FILE_H

#include "record/job.h"

#include <stdbool.h>

struct cli_job_file {
    struct lw_job job;
    int descriptor; /* -1 if there is no job file. */
    char *path;
};

/* As cli_folder_create, except that ranks which name no folder all get the same new one. */
char *cli_job_file_join(struct cli_job_file *job_file, const char *requested, bool append);

/* Returns whether this process is to print the summary: outside a job always, and in one if it is
 * the first to fail, or else the last to end. */
bool cli_job_file_leave(struct cli_job_file *job_file, bool failed);

#endif
