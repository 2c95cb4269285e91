/* Keeps the scopes, phases and stats of each run of a benchmark's commands, in bounded room. */
#ifndef LW_CLI_BENCH_COMMAND_COLLECT_COLLECTOR_H
#define LW_CLI_BENCH_COMMAND_COLLECT_COLLECTOR_H

#include "cli/bench/bench.h"
#include "cli/bench/command/collect/review.h"
#include "cli/bench/command/collect/rows.h"
#include "cli/bench/command/collect/scratch.h"
#include "cli/bench/command/fork_server.h"

#include "bench/trial.h"

struct cli_collector {
    const struct cli_bench *bench;
    char **step_environment; /* For --setup and --prepare. The commands get the process's own. */
    struct cli_scratch scratch;
    struct cli_collected_log log;
    struct cli_rows rows;
    struct cli_review review;
    bool is_on, is_full;
    bool warned_of_scopes, warned_of_others;
    uint64_t stride;   /* One round in this many is kept, */
    size_t thins_from; /* until the log has this many bytes. */
    uint64_t rounds_begun;
    int64_t started_wall_ns; /* Of the run in hand. */
};

/* Sets the commands' environment, so it comes before the fork server. Returns 0 or an errno. Close
 * it in any case. */
int cli_collector_open(struct cli_collector *collector, const struct cli_bench *bench,
                       const char *recording);

/* These go around each run of a command, inside the trial. */
void cli_collector_before_run(struct cli_collector *collector);
void cli_collector_after_run(struct cli_collector *collector, const struct lw_trial_turn *turn,
                             const struct cli_run_result *result);

void cli_collector_close(struct cli_collector *collector);

#endif
