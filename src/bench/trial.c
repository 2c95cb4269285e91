#include "base/hash.h"
#include "bench/trial_state.h"
#include "bench/warmup_gains.h"
#include "os/os.h"

#include <lapwing/base.h>

#include <math.h>
#include <stdlib.h>

enum {
    MOST_BLOCKS = 1000,
    /* The fewest blocks aim to fill the budget over this, and leave the rest for more of them. */
    BLOCK_HEADROOM = 2,
    SEED_BITS = 32
};

static bool is_valid(const struct lw_trial_plan *plan)
{
    if (plan->candidate_count < 1 || plan->candidate_count > LW_MOST_CANDIDATES)
        return false;
    for (size_t i = 0; i < plan->candidate_count; i++) {
        const struct lw_trial_candidate *candidate = &plan->candidates[i];
        if (!candidate->name || !candidate->run || !(candidate->items >= 0) ||
            isinf(candidate->items))
            return false;
    }
    return plan->budget_ns >= 0 && plan->precision >= 0 && isfinite(plan->precision) &&
           plan->tolerance >= 0 && isfinite(plan->tolerance) && plan->blocks <= MOST_BLOCKS &&
           plan->warmup <= INT64_MAX && (!plan->max_runs || plan->min_runs <= plan->max_runs);
}

static struct lw_trial_settings with_defaults(const struct lw_trial_plan *plan)
{
    struct lw_trial_settings settings = {
        plan->runs,      plan->min_runs,
        plan->max_runs,  plan->fixed_warmup ? (int64_t)plan->warmup : -1,
        plan->budget_ns, plan->precision,
        plan->tolerance, plan->seed};
    if (!settings.max_runs)
        settings.max_runs =
            plan->min_runs > LW_DEFAULT_MAX_RUNS ? plan->min_runs : LW_DEFAULT_MAX_RUNS;
    if (!settings.min_runs)
        settings.min_runs =
            settings.max_runs < LW_DEFAULT_MIN_RUNS ? settings.max_runs : LW_DEFAULT_MIN_RUNS;
    if (plan->runs)
        settings.min_runs = settings.max_runs = plan->runs;
    if (!settings.budget_ns)
        settings.budget_ns = LW_DEFAULT_BUDGET_NS * (int64_t)plan->candidate_count;
    if (settings.tolerance == 0)
        settings.tolerance = LW_DEFAULT_TOLERANCE;
    if (settings.precision == 0)
        settings.precision = settings.tolerance / 4;
    if (!settings.seed)
        settings.seed = (lw_hash_mix((uint64_t)lw_os_wall_ns()) >> (64 - SEED_BITS)) + 1;
    return settings;
}

static void open_log(struct lw_trial_state *trial)
{
    const struct lw_trial_plan *plan = trial->plan;
    const char *names[LW_MOST_CANDIDATES];
    double items[LW_MOST_CANDIDATES];
    for (size_t i = 0; i < plan->candidate_count; i++) {
        names[i] = plan->candidates[i].name;
        items[i] = plan->candidates[i].items;
    }
    struct lw_trial_record head = {.kind = plan->kind,
                                   .candidate_count = (uint32_t)plan->candidate_count,
                                   .settings = *trial->settings,
                                   .started_wall_ns = lw_os_wall_ns()};
    lw_surroundings_open(&trial->surroundings, &head);
    trial->log = lw_trial_log_open(&head, plan->name, names, items);
}

static bool begin_block(struct lw_trial_state *trial)
{
    const struct lw_trial_plan *plan = trial->plan;
    trial->block = trial->outcome->blocks++;
    int status = plan->begin_block ? plan->begin_block(plan->context, trial->block) : 0;
    if (status)
        return lw_trial_fail(trial, LAPWING_ERROR_CALLBACK, status);
    struct lw_warmup_gains *gains = lw_warmup_gains_begin(LW_WARMUP_PHASE);
    bool is_warm = lw_trial_warm_up(trial);
    lw_warmup_gains_end(gains);
    if (!is_warm)
        return false;
    if (trial->block == 0)
        trial->timed_from_ns = lw_trial_elapsed_ns(trial);
    return true;
}

static void run_as_one_block(struct lw_trial_state *trial)
{
    struct lw_trial_outcome *outcome = trial->outcome;
    if (!begin_block(trial))
        return;
    lw_surroundings_resume(&trial->surroundings);
    while (!outcome->stop && lw_trial_round(trial, false, outcome->rounds))
        outcome->stop = lw_trial_should_stop(trial, 0);
    lw_surroundings_pause(&trial->surroundings);
}

/* The share of `total` rounds that must be done once the present block ends. */
static uint64_t rounds_due(const struct lw_trial_state *trial, uint64_t total, uint64_t blocks)
{
    uint64_t done = trial->outcome->blocks;
    if (done >= blocks)
        return total;
    return total / blocks * done + (total % blocks < done ? total % blocks : done);
}

/* A block lasts for its share of the time, within its shares of the fewest and the most runs. */
static void run_block(struct lw_trial_state *trial, uint64_t blocks)
{
    const struct lw_trial_settings *settings = trial->settings;
    struct lw_trial_outcome *outcome = trial->outcome;
    uint64_t least = rounds_due(trial, settings->min_runs, blocks);
    uint64_t most = rounds_due(trial, settings->max_runs, blocks * (settings->runs ? 1 : 2));
    int64_t until_ns =
        lw_trial_elapsed_ns(trial) + settings->budget_ns / (int64_t)(blocks * BLOCK_HEADROOM);
    lw_surroundings_resume(&trial->surroundings);
    while (lw_trial_round(trial, false, outcome->rounds))
        if (outcome->rounds >= least &&
            (outcome->rounds >= most || lw_trial_elapsed_ns(trial) >= until_ns))
            break;
    lw_surroundings_pause(&trial->surroundings);
}

static void run_in_blocks(struct lw_trial_state *trial)
{
    struct lw_trial_outcome *outcome = trial->outcome;
    uint64_t blocks = trial->plan->blocks;
    if (blocks > trial->settings->max_runs)
        blocks = trial->settings->max_runs;
    while (!outcome->stop && begin_block(trial)) {
        run_block(trial, blocks);
        if (!outcome->stop &&
            (outcome->blocks >= blocks || outcome->rounds >= trial->settings->max_runs))
            outcome->stop =
                lw_trial_should_stop(trial, lw_trial_elapsed_ns(trial) / outcome->blocks);
    }
}

int lw_trial_run(const struct lw_trial_plan *plan, struct lw_trial_outcome *outcome)
{
    *outcome = (struct lw_trial_outcome){.failed_candidate = SIZE_MAX};
    if (!is_valid(plan))
        return LAPWING_ERROR_ARGUMENT;
    outcome->times = calloc(plan->candidate_count, sizeof *outcome->times);
    if (!outcome->times)
        return LAPWING_ERROR_MEMORY;
    outcome->candidate_count = plan->candidate_count;
    for (size_t i = 0; i < plan->candidate_count; i++)
        outcome->times[i].calls = 1;
    outcome->settings = with_defaults(plan);

    struct lw_trial_state trial = {.plan = plan,
                                   .settings = &outcome->settings,
                                   .outcome = outcome,
                                   .random = lw_hash_mix(outcome->settings.seed),
                                   .precision = NAN};
    open_log(&trial);
    trial.started_ns = lw_trial_elapsed_ns(&trial);
    if (plan->blocks > 1)
        run_in_blocks(&trial);
    else
        run_as_one_block(&trial);
    lw_trial_log_end(&trial.log, outcome->stop, lw_trial_elapsed_ns(&trial),
                     &trial.surroundings.conditions);
    return trial.error;
}

void lw_trial_outcome_free(struct lw_trial_outcome *outcome)
{
    for (size_t i = 0; i < outcome->candidate_count; i++)
        free(outcome->times[i].call_ns);
    free(outcome->times);
    free(outcome->round_blocks);
    *outcome = (struct lw_trial_outcome){0};
}
