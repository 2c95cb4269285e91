/* The private folder that a benchmark's commands record to.
 *
 * Each run is told of a folder of its own inside it, which only a program that records ever makes.
 * A process that an earlier run left behind thus cannot write into a later run's. */
#ifndef LW_CLI_BENCH_COMMAND_COLLECT_SCRATCH_H
#define LW_CLI_BENCH_COMMAND_COLLECT_SCRATCH_H

#include "os/os.h"

struct cli_scratch {
    char root[LW_PATH_BYTES]; /* Empty if there is none. */
    /* LAPWING_OUTPUT=ROOT/NUMBER. It is in the environment, and in memory that forks share. */
    char *setting;
    uint64_t serial;
};

/* Makes it in memory, or failing that inside `recording`. Returns 0 or an errno. */
int cli_scratch_open(struct cli_scratch *scratch, const char *recording);

/* Names a new folder for the next run. */
void cli_scratch_advance(struct cli_scratch *scratch);
const char *cli_scratch_of_run(const struct cli_scratch *scratch);

/* Whether anything may have recorded since it was last emptied. It takes one system call. */
bool cli_scratch_is_used(const struct cli_scratch *scratch);

void cli_scratch_empty(const struct cli_scratch *scratch);
void cli_scratch_remove(const char *root);

#endif
