/* The part of a trial's plan that the options decide. */
#ifndef LW_CLI_BENCH_PLAN_H
#define LW_CLI_BENCH_PLAN_H

#include "cli/options/bench_options.h"

#include "bench/trial.h"

/* The driver adds the candidates. Progress is shown if standard error is a terminal. */
struct lw_trial_plan cli_bench_plan(const struct cli_bench_options *options);

/* Replaces the progress line, on a terminal. */
void cli_progress_show(const char *line);

/* Call it before printing anything else. */
void cli_progress_erase(void);

#endif
