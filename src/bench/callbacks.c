/* lapwing_bench_run and lapwing_bench_compare: the trial engine's driver for callbacks. */
#include "bench/trial.h"
#include "bench/trial_names.h"
#include "format/public.h"
#include "monitor/cpu.h"
#include "stats/verdict.h"

#include <lapwing/bench.h>

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum {
    BUDGET_NS = 1000000000, /* For each candidate. */
    IDLE_WATCHES = 4,
    IDLE_WATCH_NS = 2000000
};

#define SEVERAL_THREADS 1.2 /* Cores. */

struct caller {
    const lapwing_candidate *candidate;
    char *scope_name;
    uint64_t iteration;
    unsigned idle_watches;
};

/* The scope gives the callback's own scopes a parent, which keeps candidates apart. */
static uint32_t open_scope(const char *name, bool warmup)
{
    if (!warmup)
        return lapwing_scope_open_dynamic_(name);
    char marked[LW_NAME_LIMIT];
    snprintf(marked, sizeof marked, LW_WARMUP_SCOPE, name);
    return lapwing_scope_open_dynamic_(marked);
}

static void watch_idle(struct lw_trial_measurement *measured)
{
    struct lw_cpu_time from = lw_cpu_time_now();
    lw_os_sleep_until(from.at_ns + IDLE_WATCH_NS);
    struct lw_cpu_time to = lw_cpu_time_now();
    measured->idle_ns = to.at_ns - from.at_ns;
    measured->idle_cpu_ns = to.used_ns - from.used_ns;
}

static int run_batch(void *context, const struct lw_trial_turn *turn,
                     struct lw_trial_measurement *measured)
{
    struct caller *caller = context;
    const lapwing_candidate candidate = *caller->candidate;
    uint64_t iteration = caller->iteration, end = iteration + turn->calls;
    int status = 0;

    struct lw_cpu_time cpu_from = lw_cpu_time_now();
    uint32_t scope = open_scope(caller->scope_name, turn->warmup);
    int64_t started = lw_os_monotonic_ns();
    while (iteration < end && status == 0)
        status = candidate.callback(candidate.context, iteration++);
    measured->wall_ns = lw_os_monotonic_ns() - started;
    if (scope)
        lapwing_scope_close_(scope);
    double cores = lw_cpu_cores_between(cpu_from, lw_cpu_time_now());

    caller->iteration = iteration;
    measured->cpu_ns = lw_public_integer(cores * (double)measured->wall_ns);
    if (turn->warmup && cores > SEVERAL_THREADS && caller->idle_watches++ < IDLE_WATCHES)
        watch_idle(measured);
    return status;
}

static bool judge(const struct lw_trial_outcome *outcome, size_t index,
                  lapwing_bench_result *result)
{
    static const lapwing_verdict verdicts[] = {[LW_VERDICT_INCONCLUSIVE] =
                                                   LAPWING_VERDICT_INCONCLUSIVE,
                                               [LW_VERDICT_SAME] = LAPWING_VERDICT_SAME,
                                               [LW_VERDICT_FASTER] = LAPWING_VERDICT_FASTER,
                                               [LW_VERDICT_SLOWER] = LAPWING_VERDICT_SLOWER};
    struct lw_estimate estimate;
    bool ok = lw_estimate_paired_ratio(lw_trial_observations(outcome, 0),
                                       lw_trial_observations(outcome, index), &estimate);
    struct lw_ratio ratio = lw_ratio_judge(estimate, outcome->rounds, outcome->settings.tolerance,
                                           lw_alpha_among(outcome->candidate_count));
    result->verdict = verdicts[ratio.verdict];
    result->ratio = ratio.ratio;
    result->ratio_low = ratio.low;
    result->ratio_high = ratio.high;
    result->runs_needed =
        isnan(ratio.runs_needed) ? 0 : (uint64_t)lw_public_integer(ratio.runs_needed);
    return ok;
}

static bool describe(const struct lw_trial_outcome *outcome, size_t index, double items,
                     lapwing_bench_result *out)
{
    struct lw_observations observed = lw_trial_observations(outcome, index);
    struct lw_run_figures time;
    struct lw_interval median;
    bool ok = lw_times_summarize(observed.values, observed.count, &time);
    ok &= lw_median_interval(observed, LW_ALPHA, &median);
    lapwing_bench_result result = {
        .size = sizeof result,
        .runs = observed.count,
        .calls_per_run = outcome->times[index].calls,
        .min_ns = time.min,
        .mean_ns = time.mean,
        .p50_ns = time.p50,
        .p90_ns = time.p90,
        .p99_ns = time.p99,
        .max_ns = time.max,
        .p50_low_ns = median.low,
        .p50_high_ns = median.high,
        .items_per_second = items > 0 && time.p50 > 0 ? items * 1e9 / time.p50 : NAN,
        .ratio = NAN,
        .ratio_low = NAN,
        .ratio_high = NAN,
        .callback_status = index == outcome->failed_candidate ? outcome->status : 0};
    if (index > 0)
        ok &= judge(outcome, index, &result);
    lw_sized_copy(out, &result);
    return ok;
}

/* The caller's struct may be of another release, so its own size is the array's stride. */
static int run_plan(const struct lw_trial_plan *plan, lapwing_bench_result *results)
{
    struct lw_trial_outcome outcome;
    int error = lw_trial_run(plan, &outcome);
    for (size_t i = 0; results && i < outcome.candidate_count; i++) {
        lapwing_bench_result *result = (void *)((char *)results + i * results->size);
        result->size = results->size;
        if (!describe(&outcome, i, plan->candidates[i].items, result) && !error)
            error = LAPWING_ERROR_MEMORY;
    }
    lw_trial_outcome_free(&outcome);
    return error;
}

static struct lw_trial_plan plan_of(const lapwing_bench_options *options, size_t count)
{
    return (struct lw_trial_plan){.kind = LW_TRIAL_CALLBACKS,
                                  .candidate_count = count,
                                  .runs = options->runs,
                                  .min_runs = options->min_runs,
                                  .max_runs = options->max_runs,
                                  .budget_ns = options->budget_ns ? options->budget_ns
                                                                  : BUDGET_NS * (int64_t)count,
                                  .precision = options->precision,
                                  .tolerance = options->tolerance,
                                  .fixed_warmup = options->warmup > 0,
                                  .warmup = options->warmup,
                                  .seed = options->seed,
                                  .batches = true};
}

static bool are_valid(const lapwing_candidate *candidates, size_t count)
{
    if (!candidates || count < 1 || count > LW_MOST_CANDIDATES)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!candidates[i].callback || !candidates[i].name)
            return false;
    return true;
}

static int run_callers(const char *name, const lapwing_candidate *candidates, size_t count,
                       const lapwing_bench_options *options, lapwing_bench_result *results)
{
    struct caller *callers = calloc(count, sizeof *callers);
    struct lw_trial_candidate *entrants = calloc(count, sizeof *entrants);
    bool is_ready = callers && entrants;
    for (size_t i = 0; is_ready && i < count; i++) {
        callers[i].candidate = &candidates[i];
        callers[i].scope_name = lw_candidate_scope_name(name, candidates, i);
        is_ready = callers[i].scope_name != NULL;
        entrants[i] = (struct lw_trial_candidate){candidates[i].name, run_batch, &callers[i],
                                                  candidates[i].items == 0 ? options->items
                                                                           : candidates[i].items};
    }
    struct lw_trial_plan plan = plan_of(options, count);
    plan.name = name;
    plan.candidates = entrants;
    int error = is_ready ? run_plan(&plan, results) : LAPWING_ERROR_MEMORY;
    for (size_t i = 0; callers && i < count; i++)
        free(callers[i].scope_name);
    free(entrants);
    free(callers);
    return error;
}

int lapwing_bench_compare(const char *name, const lapwing_candidate *candidates, size_t count,
                          const lapwing_bench_options *options, lapwing_bench_result *results)
{
    if (!are_valid(candidates, count) || (options && !LW_REACHES(options, items)) ||
        (results && !LW_REACHES(results, callback_status)))
        return LAPWING_ERROR_ARGUMENT;
    lapwing_bench_options chosen = {.size = sizeof chosen};
    if (options)
        lw_sized_copy(&chosen, options);

    int saved_errno = errno;
    char numbered[sizeof "#4294967295"];
    unsigned number = !name && count > 1 ? lw_number_unnamed(candidates, count) : 0;
    snprintf(numbered, sizeof numbered, "#%u", number);
    int error = run_callers(number ? numbered : name, candidates, count, &chosen, results);
    errno = saved_errno;
    return error;
}

int lapwing_bench_run(const char *name, lapwing_run_callback callback, void *context,
                      const lapwing_bench_options *options, lapwing_bench_result *result)
{
    return lapwing_bench_compare(NULL, &(lapwing_candidate){name, callback, context, 0}, 1, options,
                                 result);
}
