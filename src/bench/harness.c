/* lapwing_phase_run: a callback, repeated as a phase. */
#include "bench/harness.h"

#include "bench/run_list.h"
#include "bench/warmup_gains.h"
#include "format/level_span.h"
#include "format/public.h"
#include "format/rss_span.h"
#include "monitor/meter.h"
#include "os/os.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define POLLED_BUDGET 0.02
#define EXTRA_RUN_BUDGET 0.5

struct harness {
    const char *name;
    lapwing_run_callback callback;
    void *context;
    lapwing_phase_options options;
    struct lw_phase_guide guide;
    /* On the heap: the recorder links to it, and an exception or longjmp may skip this frame. */
    struct lw_meter *meter;
    struct lw_phase_usage usage;
    struct lw_phase_log log;
    struct lw_run_list runs;
    int callback_status;
};

struct run_scopes {
    uint32_t outer, inner;
};

static struct run_scopes open_scopes(const struct harness *harness, const char *name)
{
    uint32_t outer = harness->guide.within ? lapwing_scope_open_dynamic_(harness->guide.within) : 0;
    return (struct run_scopes){outer, lapwing_scope_open_dynamic_(name)};
}

static void close_scopes(struct run_scopes scopes)
{
    if (scopes.inner)
        lapwing_scope_close_(scopes.inner);
    if (scopes.outer)
        lapwing_scope_close_(scopes.outer);
}

/* The scope is outside the timed interval, and gives the callback's own scopes their parent. */
static void time_one_run(struct harness *harness, uint64_t iteration)
{
    struct run_scopes scopes = open_scopes(harness, harness->name);
    int64_t started = lw_os_monotonic_ns();
    harness->callback_status = harness->callback(harness->context, iteration);
    int64_t run_ns = lw_os_monotonic_ns() - started;
    close_scopes(scopes);
    if (harness->callback_status != 0)
        return;
    harness->runs.run_ns[harness->runs.count++] = run_ns;
    lw_phase_log_run(harness->log, started, run_ns);
}

static void pass_gap(struct harness *harness, uint64_t iteration)
{
    const lapwing_phase_options *options = &harness->options;
    if (options->after)
        harness->callback_status = options->after(harness->context, iteration);
    if (harness->callback_status == 0 && options->delay_ns && iteration + 1 < options->runs) {
        int64_t until;
        if (__builtin_add_overflow(lw_os_monotonic_ns(), options->delay_ns, &until))
            until = INT64_MAX;
        lw_os_sleep_until(until);
    }
}

/* A guided phase's `runs` is only a limit, and room for it all would show in the kernel's peak. */
static bool reserve_run(struct harness *harness)
{
    return lw_run_list_reserve(&harness->runs, harness->guide.next ? harness->runs.count * 2 + 1
                                                                   : harness->options.runs);
}

/* Tells the guide of the run that has ended, and asks whether another follows. The CPU clock's
 * interval holds its own readings, which can outlast a short run, so the run gets only its share.
 */
static bool is_wanted(struct harness *harness, int64_t cpu_before_ns, int64_t wall_before_ns)
{
    if (!harness->guide.next || harness->callback_status != 0)
        return true;
    int64_t run_ns = harness->runs.run_ns[harness->runs.count - 1];
    int64_t cpu_ns = harness->meter->usage.cpu_ns - cpu_before_ns;
    int64_t interval_ns = harness->meter->usage.cpu_wall_ns - wall_before_ns;
    if (interval_ns > run_ns)
        cpu_ns = (int64_t)((double)cpu_ns * (double)run_ns / (double)interval_ns);
    return harness->guide.next(harness->context, run_ns, cpu_ns);
}

static bool has_untimed_callbacks(const struct harness *harness)
{
    return harness->options.after || harness->guide.before || harness->guide.next;
}

static void run_between_gaps(struct harness *harness, uint64_t iteration)
{
    lw_meter_look_back(harness->meter);
    lw_meter_resume(harness->meter);
    time_one_run(harness, iteration);
    lw_meter_pause(harness->meter);
    if (has_untimed_callbacks(harness))
        lw_meter_look_away(harness->meter, iteration + 1 == harness->options.runs);
}

/* Reading the CPU clock disturbs the caches, so it is read between runs only around a gap. */
static int repeat(struct harness *harness)
{
    bool has_gaps = has_untimed_callbacks(harness) || harness->options.delay_ns;
    bool has_room = true;
    if (!has_gaps)
        lw_meter_resume(harness->meter);
    if (harness->guide.before)
        lw_meter_look_away(harness->meter, false);
    for (uint64_t i = 0; i < harness->options.runs && harness->callback_status == 0; i++) {
        has_room = reserve_run(harness);
        if (!has_room)
            break;
        if (harness->guide.before)
            harness->callback_status = harness->guide.before(harness->context, i);
        if (harness->callback_status != 0)
            break;
        int64_t cpu_before_ns = harness->meter->usage.cpu_ns;
        int64_t wall_before_ns = harness->meter->usage.cpu_wall_ns;
        if (has_gaps)
            run_between_gaps(harness, i);
        else
            time_one_run(harness, i);
        if (harness->callback_status == 0)
            pass_gap(harness, i);
        if (!is_wanted(harness, cpu_before_ns, wall_before_ns))
            break;
    }
    if (!has_gaps)
        lw_meter_pause(harness->meter);
    if (harness->callback_status != 0)
        return LAPWING_ERROR_CALLBACK;
    return has_room ? 0 : LAPWING_ERROR_MEMORY;
}

static unsigned levels_planned(const lapwing_phase_options *options, lapwing_reading_plan plan)
{
    return (options->pss == plan ? LW_LEVEL_BIT(LW_LEVEL_PSS) : 0) |
           (options->gpu_memory == plan ? LW_LEVEL_BIT(LW_LEVEL_GPU) : 0);
}

static struct lw_meter_plan plan_of_runs(const lapwing_phase_options *options)
{
    unsigned polled = levels_planned(options, LAPWING_READ_POLLED);
    return (struct lw_meter_plan){.poll_rss = options->poll_memory,
                                  .levels = polled | levels_planned(options, LAPWING_READ_ENDS) |
                                            levels_planned(options, LAPWING_READ_EXTRA_RUN),
                                  .polled_levels = polled,
                                  .budget = POLLED_BUDGET};
}

/* A scope of its own keeps the callback's scopes apart from those of the timed runs. */
static int call_untimed(struct harness *harness)
{
    char name[LW_NAME_LIMIT];
    snprintf(name, sizeof name, "%.1000s (untimed)", harness->name);
    struct run_scopes scopes = open_scopes(harness, name);
    int status = harness->callback(harness->context, harness->options.runs);
    close_scopes(scopes);
    return status;
}

/* It gives only peaks: the ends stay those of the timed runs. */
static int poll_extra_run(struct harness *harness, unsigned levels)
{
    lw_meter_start(harness->meter, (struct lw_meter_plan){.levels = levels,
                                                          .polled_levels = levels,
                                                          .budget = EXTRA_RUN_BUDGET});
    harness->callback_status = call_untimed(harness);
    lw_meter_stop(harness->meter);
    if (harness->callback_status != 0)
        return LAPWING_ERROR_CALLBACK;
    for (enum lw_level level = 0; level < LW_LEVELS; level++) {
        struct lw_level_span *span = &harness->usage.levels[level];
        const int64_t seen[] = {span->start, has_untimed_callbacks(harness) ? -1 : span->end,
                                harness->meter->usage.levels[level].peak};
        for (size_t i = 0; i < sizeof seen / sizeof *seen && levels & LW_LEVEL_BIT(level); i++)
            span->peak = seen[i] > span->peak ? seen[i] : span->peak;
    }
    harness->usage.pss_estimated |= harness->meter->usage.pss_estimated;
    pass_gap(harness, harness->options.runs);
    return harness->callback_status != 0 ? LAPWING_ERROR_CALLBACK : 0;
}

static int measure(struct harness *harness)
{
    harness->log = lw_phase_log_open(harness->name);
    if (!reserve_run(harness))
        return LAPWING_ERROR_MEMORY;
    harness->meter = malloc(sizeof *harness->meter);
    if (!harness->meter)
        return LAPWING_ERROR_MEMORY;
    struct lw_warmup_gains *warmup = lw_warmup_gains_begin(harness->name);
    lw_meter_start(harness->meter, plan_of_runs(&harness->options));
    int error = repeat(harness);
    lw_meter_stop(harness->meter);
    harness->usage = harness->meter->usage;
    unsigned extra = levels_planned(&harness->options, LAPWING_READ_EXTRA_RUN);
    if (!error && extra)
        error = poll_extra_run(harness, extra);
    lw_warmup_gains_end(warmup);
    free(harness->meter);
    harness->usage.runs = harness->runs.count;
    harness->usage.failed = error != 0;
    lw_phase_log_usage(harness->log, &harness->usage);
    return error;
}

static int describe(const struct harness *harness, lapwing_phase_result *out)
{
    const struct lw_phase_usage *usage = &harness->usage;
    const struct lw_run_list *runs = &harness->runs;
    struct lw_rss_span rss = runs->count ? usage->rss : LW_RSS_SPAN_UNKNOWN;
    lapwing_peak_method method = lw_rss_span_method(&rss, usage->polled);
    lapwing_phase_result result = {
        .size = sizeof result,
        .runs = runs->count,
        .cpu_cores = runs->count && usage->cpu_wall_ns > lw_os_least_cpu_interval_ns()
                         ? (double)usage->cpu_ns / (double)usage->cpu_wall_ns
                         : NAN,
        .start_rss_bytes = rss.start,
        .end_rss_bytes = rss.end,
        .peak_rss_bytes = method == LAPWING_PEAK_UNKNOWN ? LAPWING_UNKNOWN : rss.peak_seen,
        .peak_rss_method = method,
        .pss_estimated = usage->pss_estimated,
        .callback_status = harness->callback_status};
    struct lw_level_span none[LW_LEVELS];
    lw_levels_clear(none);
    lw_public_levels(&result, runs->count ? usage->levels : none);
    struct lw_run_figures figures;
    bool summarized = lw_runs_summarize(runs->run_ns, runs->count, &figures);
    int error = lw_public_runs(&result, runs->run_ns, runs->count, &figures);
    lw_sized_copy(out, &result);
    return summarized ? error : LAPWING_ERROR_MEMORY;
}

static bool are_valid(const lapwing_phase_options *options)
{
    return LW_REACHES(options, gpu_memory) && options->delay_ns >= 0 &&
           (unsigned)options->pss <= LAPWING_READ_EXTRA_RUN &&
           (unsigned)options->gpu_memory <= LAPWING_READ_EXTRA_RUN;
}

int lw_phase_run_guided(const char *name, lapwing_run_callback callback, void *context,
                        const lapwing_phase_options *options, struct lw_phase_guide guide,
                        lapwing_phase_result *result)
{
    if (!name || !callback || (result && !LW_REACHES(result, callback_status)) ||
        (options && !are_valid(options)))
        return LAPWING_ERROR_ARGUMENT;
    struct harness harness = {.name = name,
                              .callback = callback,
                              .context = context,
                              .guide = guide,
                              .options = {.size = sizeof harness.options, .runs = 1}};
    if (options)
        lw_sized_copy(&harness.options, options);

    int saved_errno = errno;
    int error = harness.options.runs ? measure(&harness) : 0;
    int result_error = result ? describe(&harness, result) : 0;
    lw_run_list_free(&harness.runs);
    errno = saved_errno;
    return error ? error : result_error;
}

int lapwing_phase_run(const char *name, lapwing_run_callback callback, void *context,
                      const lapwing_phase_options *options, lapwing_phase_result *result)
{
    return lw_phase_run_guided(name, callback, context, options, (struct lw_phase_guide){0},
                               result);
}

void lapwing_phase_result_free(lapwing_phase_result *result)
{
    if (!result)
        return;
    free(result->run_ns);
    result->run_ns = NULL;
}
