/* One round of a trial: each candidate once, in a random order. */
#include "base/hash.h"
#include "bench/trial_state.h"
#include "os/os.h"

#include <lapwing/base.h>

#include <math.h>
#include <stdlib.h>

enum {
    FIRST_CAPACITY = 256,
    PROGRESS_INTERVAL_NS = 100000000
};

int64_t lw_trial_elapsed_ns(const struct lw_trial_state *trial)
{
    const struct lw_trial_plan *plan = trial->plan;
    return (plan->now_ns ? plan->now_ns(plan->context) : lw_os_monotonic_ns()) - trial->started_ns;
}

bool lw_trial_fail(struct lw_trial_state *trial, int error, int status)
{
    trial->error = error;
    trial->outcome->status = status;
    trial->outcome->stop = status == LW_TRIAL_INTERRUPTED ? LW_STOP_INTERRUPTED : LW_STOP_FAILED;
    return false;
}

static bool make_room(struct lw_trial_state *trial, size_t place)
{
    if (place < trial->capacity)
        return true;
    struct lw_trial_outcome *outcome = trial->outcome;
    size_t capacity = trial->capacity ? trial->capacity * 2 : FIRST_CAPACITY;
    for (size_t i = 0; i < outcome->candidate_count; i++) {
        double *times = realloc(outcome->times[i].call_ns, capacity * sizeof *times);
        if (!times)
            return false;
        outcome->times[i].call_ns = times;
    }
    uint32_t *blocks = realloc(outcome->round_blocks, capacity * sizeof *blocks);
    if (!blocks)
        return false;
    outcome->round_blocks = blocks;
    trial->capacity = capacity;
    return true;
}

static void shuffle(struct lw_trial_state *trial, uint8_t *order, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        trial->random += 0x9e3779b97f4a7c15ULL;
        size_t other = lw_hash_mix(lw_hash_mix(trial->random)) % (i + 1);
        order[i] = order[other];
        order[other] = (uint8_t)i;
    }
}

static bool run_once(struct lw_trial_state *trial, size_t index, bool warmup, size_t place)
{
    const struct lw_trial_candidate *candidate = &trial->plan->candidates[index];
    struct lw_trial_outcome *outcome = trial->outcome;
    struct lw_trial_turn turn = {index, warmup, warmup ? outcome->warmup_rounds : outcome->rounds,
                                 outcome->times[index].calls};
    struct lw_trial_measurement measured = {-1, -1, -1, -1, -1, -1, 0};
    int status = candidate->run(candidate->context, &turn, &measured);
    if (status || measured.wall_ns < 0) {
        outcome->failed_candidate = index;
        return lw_trial_fail(trial, LAPWING_ERROR_CALLBACK, status);
    }
    outcome->times[index].call_ns[place] = (double)measured.wall_ns / turn.calls;
    lw_trial_log_run(&trial->log,
                     &(struct lw_trial_run){.wall_ns = measured.wall_ns,
                                            .cpu_ns = measured.cpu_ns,
                                            .peak_rss = measured.peak_rss,
                                            .calls = turn.calls,
                                            .block = (uint16_t)trial->block,
                                            .candidate = (uint8_t)index,
                                            .flags = warmup ? LW_RUN_WARMUP : 0},
                     measured.exit_status);
    if (measured.idle_ns > 0 && measured.idle_cpu_ns >= 0)
        lw_trial_log_idle(&trial->log, index, measured.idle_ns, measured.idle_cpu_ns);
    if (measured.cpu_ns > 0 && trial->plan->kind != LW_TRIAL_CALLBACKS)
        trial->surroundings.workers_cpu_ns += measured.cpu_ns;
    if (measured.untimed_cpu_ns > 0)
        trial->surroundings.workers_cpu_ns += measured.untimed_cpu_ns;
    return true;
}

static void report_progress(struct lw_trial_state *trial, bool warmup)
{
    int64_t elapsed_ns = lw_trial_elapsed_ns(trial);
    if (elapsed_ns < trial->progress_due_ns)
        return;
    trial->progress_due_ns = elapsed_ns + PROGRESS_INTERVAL_NS;
    const struct lw_trial_settings *settings = trial->settings;
    const struct lw_trial_outcome *outcome = trial->outcome;
    double rounds = (double)outcome->rounds;
    double done = fmin(
        fmax((double)elapsed_ns / (double)settings->budget_ns, rounds / (double)settings->max_runs),
        rounds / (double)settings->min_runs);
    struct lw_trial_progress progress = {warmup, warmup ? outcome->warmup_rounds : outcome->rounds,
                                         fmin(done, 1), trial->precision};
    trial->plan->progress(trial->plan->context, &progress);
}

bool lw_trial_round(struct lw_trial_state *trial, bool warmup, size_t place)
{
    struct lw_trial_outcome *outcome = trial->outcome;
    if (!make_room(trial, place))
        return lw_trial_fail(trial, LAPWING_ERROR_MEMORY, 0);
    uint8_t order[LW_MOST_CANDIDATES] = {0};
    size_t count = outcome->candidate_count;
    shuffle(trial, order, count);
    for (size_t i = 0; i < count; i++)
        if (!run_once(trial, order[i], warmup, place))
            return false;
    outcome->round_blocks[place] = trial->block;
    ++*(warmup ? &outcome->warmup_rounds : &outcome->rounds);
    if (trial->plan->progress)
        report_progress(trial, warmup);
    return true;
}
