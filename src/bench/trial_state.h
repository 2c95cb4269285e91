/* A trial while it runs. Internal to the engine. */
#ifndef LW_BENCH_TRIAL_STATE_H
#define LW_BENCH_TRIAL_STATE_H

#include "bench/surroundings.h"
#include "bench/trial.h"
#include "record/trial_log.h"

struct lw_trial_state {
    const struct lw_trial_plan *plan;
    const struct lw_trial_settings *settings;
    struct lw_trial_outcome *outcome;
    struct lw_trial_log log;
    struct lw_surroundings surroundings;
    int error;
    uint64_t random;
    size_t capacity; /* Of the outcome's arrays. */
    uint32_t block;
    int64_t started_ns, timed_from_ns, progress_due_ns;
    uint64_t first_warmup_rounds;
    uint64_t next_check; /* The round at which to look at the precision again. */
    double precision;    /* At the last look, or NaN. */
};

/* trial_round.c */
int64_t lw_trial_elapsed_ns(const struct lw_trial_state *trial);
bool lw_trial_fail(struct lw_trial_state *trial, int error, int status);

/* Runs each candidate once, and puts the times at `place` of the outcome's arrays. A warm-up uses
 * the places after the timed rounds. Returns false if the trial has ended. */
bool lw_trial_round(struct lw_trial_state *trial, bool warmup, size_t place);

/* trial_warmup.c */
bool lw_trial_warm_up(struct lw_trial_state *trial);

/* trial_stop.c: why to stop now, or LW_STOP_NONE. The next step would take `step_ns`. */
enum lw_trial_stop lw_trial_should_stop(struct lw_trial_state *trial, int64_t step_ns);

#endif
