/* What a pool of workers is asked to do. Each leaves no worker alive unless it returns false. */
#ifndef LW_CLI_BENCH_MODEL_TRIAL_H
#define LW_CLI_BENCH_MODEL_TRIAL_H

#include "cli/bench/model/worker_pool.h"

struct cli_model_times {
    bool has_timed_run;
    int64_t last_ns[CLI_MAX_CANDIDATES]; /* Each candidate's latest run, or 0. */
};

/* The benchmark itself. */
bool cli_model_trial(struct cli_worker_pool *pool, struct cli_model_times *times);

/* The pass of --operators, which follows it. */
bool cli_model_operators(struct cli_worker_pool *pool, struct cli_model_times *times);

#endif
