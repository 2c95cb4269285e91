/* When a trial has run enough. It looks at how wide the intervals are and never at where they lie,
 * so stopping early does not favour a verdict. */
#include "bench/trial_state.h"
#include "stats/verdict.h"

#include <math.h>

enum {
    FEWEST_ROUNDS_FOR_PRECISION = 30
};

/* Noise comes in spells, and a trial that is shorter than a spell looks too precise. */
#define SHORTEST_SHARE_OF_BUDGET 0.05

/* How far the widest interval reaches, as a fraction. NaN if that is not known well enough. */
static double widest_reach(const struct lw_trial_outcome *outcome)
{
    struct lw_observations base = lw_trial_observations(outcome, 0);
    struct lw_interval interval;
    if (outcome->candidate_count == 1) {
        struct lw_estimate level;
        lw_estimate_log_time(base, &level);
        if (!(level.freedom >= LW_LEAST_FREEDOM))
            return NAN;
        lw_median_interval(base, LW_ALPHA, &interval);
        return (interval.high - interval.low) / fmax(interval.high + interval.low, 1e-9);
    }
    double widest = 0;
    for (size_t i = 1; i < outcome->candidate_count; i++) {
        struct lw_estimate ratio;
        lw_estimate_paired_ratio(base, lw_trial_observations(outcome, i), &ratio);
        interval = lw_estimate_interval(ratio, lw_alpha_among(outcome->candidate_count));
        if (!(ratio.freedom >= LW_LEAST_FREEDOM))
            return NAN;
        widest = fmax(widest, expm1((interval.high - interval.low) / 2));
    }
    return widest;
}

/* It must hold at two looks in a row, or the first lucky dip in the error would end the trial. */
static bool is_precise(struct lw_trial_state *trial, int64_t elapsed_ns)
{
    const struct lw_trial_settings *settings = trial->settings;
    uint64_t rounds = trial->outcome->rounds;
    if (rounds < FEWEST_ROUNDS_FOR_PRECISION || rounds < trial->next_check)
        return false;
    trial->next_check = rounds + rounds / 3;
    bool was_precise = trial->precision <= settings->precision;
    const struct lw_trial_plan *plan = trial->plan;
    trial->precision =
        plan->widest_reach ? plan->widest_reach(plan->reach_context) : widest_reach(trial->outcome);
    return was_precise && trial->precision <= settings->precision &&
           (double)(elapsed_ns - trial->timed_from_ns) >=
               SHORTEST_SHARE_OF_BUDGET * (double)settings->budget_ns;
}

enum lw_trial_stop lw_trial_should_stop(struct lw_trial_state *trial, int64_t step_ns)
{
    const struct lw_trial_settings *settings = trial->settings;
    uint64_t rounds = trial->outcome->rounds;
    if (rounds >= settings->max_runs)
        return settings->runs ? LW_STOP_RUNS : LW_STOP_MAX_RUNS;
    if (rounds < settings->min_runs)
        return LW_STOP_NONE;
    int64_t elapsed_ns = lw_trial_elapsed_ns(trial);
    if (is_precise(trial, elapsed_ns))
        return LW_STOP_PRECISION;
    return elapsed_ns + step_ns >= settings->budget_ns ? LW_STOP_BUDGET : LW_STOP_NONE;
}
