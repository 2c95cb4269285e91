/* The untimed runs at the start of each block, and the size of batches. */
#include "bench/trial_state.h"
#include "stats/settling.h"

#include <math.h>

/* Shares of the budget. */
#define SHORTEST_WARMUP 0.01
#define LONGEST_WARMUP 0.2

enum {
    SHORTEST_RUN_NS = 100000, /* A batch makes reading the clock a part in a thousand at most. */
    MOST_CALLS = 1 << 24,
    FEWEST_TO_WARN = 9,
    MOST_WARMUP_ROUNDS = 2000
};

/* Returns false if any run was too short, and then makes its next one longer. */
static bool batches_are_long_enough(struct lw_trial_state *trial, size_t place)
{
    bool enough = true;
    for (size_t i = 0; i < trial->outcome->candidate_count && trial->plan->batches; i++) {
        struct lw_trial_times *times = &trial->outcome->times[i];
        double run_ns = times->call_ns[place] * times->calls;
        if (run_ns >= SHORTEST_RUN_NS || times->calls == MOST_CALLS)
            continue;
        double growth = fmin(1.3 * SHORTEST_RUN_NS / fmax(run_ns, 1), 100);
        times->calls = (uint32_t)fmin(ceil(times->calls * growth), MOST_CALLS);
        enough = false;
    }
    return enough;
}

/* At the last look, it records those that have clearly not. */
static bool all_have_settled(struct lw_trial_state *trial, size_t count, bool is_last)
{
    const struct lw_trial_outcome *outcome = trial->outcome;
    bool settled = true;
    for (size_t i = 0; i < outcome->candidate_count; i++) {
        if (lw_times_have_settled(outcome->times[i].call_ns + outcome->rounds, count))
            continue;
        settled = false;
        if (is_last && count >= FEWEST_TO_WARN)
            lw_trial_log_unsettled(&trial->log, i);
    }
    return settled;
}

static bool warm_up_until_settled(struct lw_trial_state *trial)
{
    const struct lw_trial_outcome *outcome = trial->outcome;
    double budget_ns = (double)trial->settings->budget_ns;
    if (trial->plan->blocks > 1) /* Each block will take as long again. */
        budget_ns *= 2.0 / trial->plan->blocks;
    int64_t from_ns = lw_trial_elapsed_ns(trial);
    for (size_t count = 0, next_check = LW_FEWEST_TO_SETTLE;;) {
        if (!lw_trial_round(trial, true, outcome->rounds + count))
            return false;
        if (!batches_are_long_enough(trial, outcome->rounds + count++))
            continue;
        double share = (double)(lw_trial_elapsed_ns(trial) - from_ns) / budget_ns;
        bool is_last = share >= LONGEST_WARMUP || count >= MOST_WARMUP_ROUNDS;
        if (!is_last && (count < next_check || share < SHORTEST_WARMUP))
            continue;
        if (all_have_settled(trial, count, is_last) || is_last)
            return true;
        next_check = count + count / 4;
    }
}

/* Sizing a batch takes runs, however few were asked for. The first is cold, so it cannot show that
 * a batch is long enough. */
static bool warm_up_for(struct lw_trial_state *trial, uint64_t rounds)
{
    size_t place = trial->outcome->rounds;
    bool is_sized = !trial->plan->batches || trial->block > 0;
    for (uint64_t i = 0; i < rounds || !is_sized; i++) {
        if (!lw_trial_round(trial, true, place))
            return false;
        if (trial->plan->batches && trial->block == 0)
            is_sized = batches_are_long_enough(trial, place) && i > 0;
    }
    return true;
}

bool lw_trial_warm_up(struct lw_trial_state *trial)
{
    if (trial->plan->fixed_warmup)
        return warm_up_for(trial, trial->plan->warmup);
    if (trial->block > 0)
        return warm_up_for(trial, trial->first_warmup_rounds);
    bool ok = warm_up_until_settled(trial);
    trial->first_warmup_rounds = trial->outcome->warmup_rounds;
    return ok;
}
