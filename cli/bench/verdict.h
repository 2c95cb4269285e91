/* What `lapwing bench` concludes: its report, or with --fail-above, --by and the like a comparison
 * of its candidates. */
#ifndef LW_CLI_BENCH_VERDICT_H
#define LW_CLI_BENCH_VERDICT_H

#include "cli/bench/bench.h"
#include "cli/options/rules.h"

#include "bench/trial.h"

struct cli_bench_verdict {
    struct cli_rules rules;
    bool compares;
    const char *folder; /* Once the trial is planned. */
    bool was_given;
};

/* Reads the options' rules. Returns CLI_OK, or prints the cause and returns CLI_ERROR. Free the
 * rules either way. */
int cli_bench_verdict_open(const struct cli_bench *bench);

/* Makes the trial last until the rows that are judged are precise. */
void cli_bench_verdict_plan(const struct cli_bench *bench, const char *folder,
                            struct lw_trial_plan *plan);

/* Prints and saves what was asked for, and returns the exit status. */
int cli_bench_verdict_give(const struct cli_bench *bench, const char *folder);

/* After a failure, a gate's file must still say so, or CI would post nothing or an old one. */
void cli_bench_verdict_withhold(const struct cli_bench *bench);

#endif
