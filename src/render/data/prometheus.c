/* A profile as Prometheus metrics. No label holds a pid or a thread id, which would start new
 * series with every run, and each kind of row has a limit. */
#include "render/data/exports.h"

#include "render/data/figures.h"
#include "render/data/metrics.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_PATHS = 250,
    MOST_ROWS = 100, /* Of each other kind. */
    MOST_QUIET = 32
};

#define LABELS(...) ((const struct lw_label[]){__VA_ARGS__, {0}})

struct export
{
    struct lw_metrics metrics;
    const struct lapwing_profile *profile;
    uint32_t paths[MOST_PATHS];
    size_t path_count, omitted;
};

static size_t limit(struct export *export, size_t count)
{
    export->omitted += count > MOST_ROWS ? count - MOST_ROWS : 0;
    return count < MOST_ROWS ? count : MOST_ROWS;
}

static struct lw_label_value path_label(const struct lapwing_profile *profile, uint32_t scope)
{
    const char *names[LW_LONGEST_PATH];
    struct lw_label_value value = {0};
    for (size_t i = 0, length = lw_path_names(profile->scopes, scope, names); i < length; i++) {
        if (i)
            lw_label_add_separator(&value);
        lw_label_add(&value, names[i]);
    }
    return value;
}

/* The shallowest, not the costliest, so that series do not come and go between scrapes. */
static void choose_paths(struct export *export, int levels)
{
    const struct lapwing_profile *profile = export->profile;
    for (uint32_t depth = 0; depth < MOST_PATHS && export->path_count < MOST_PATHS; depth++)
        for (uint32_t i = 0; i < profile->scope_count && export->path_count < MOST_PATHS; i++)
            if (profile->scopes[i].depth == depth && (!levels || depth < (uint32_t)levels))
                export->paths[export->path_count++] = i;
    export->omitted += profile->scope_count - export->path_count;
}

static void write_scopes(struct export *export)
{
    struct lw_metrics *metrics = &export->metrics;
    const struct lapwing_profile *profile = export->profile;
    lw_metrics_family(metrics, "scope_duration_seconds", "histogram", "Calls that ended.");
    for (const uint32_t *at = export->paths; at < export->paths + export->path_count; at++)
        lw_metrics_histogram(metrics, LABELS({"path", path_label(profile, *at).text}),
                             &profile->scopes[*at].time);
    lw_metrics_family(metrics, "scope_open_calls", "gauge", "Calls that running processes are in.");
    for (const uint32_t *at = export->paths; at < export->paths + export->path_count; at++)
        lw_metrics_value(metrics, LABELS({"path", path_label(profile, *at).text}),
                         (double)profile->scopes[*at].running);
}

static int64_t rank_of(const struct lapwing_profile *profile, const struct lw_open_stack *stack)
{
    return profile->processes[stack->process].rank;
}

/* The quietest thread of a running process, of a rank and path that are not yet in `chosen`. */
static const struct lw_open_stack *next_quietest(const struct lapwing_profile *profile,
                                                 const struct lw_open_stack *chosen, size_t count)
{
    const struct lw_open_stack *best = NULL;
    for (size_t i = 0; i < profile->open_stack_count; i++) {
        const struct lw_open_stack *stack = &profile->open_stacks[i];
        bool is_wanted = profile->processes[stack->process].state == LW_PROCESS_RUNNING &&
                         profile->scopes[stack->scope].depth < LW_LONGEST_PATH &&
                         stack->quiet_ns > (best ? best->quiet_ns : -1);
        for (size_t j = 0; is_wanted && j < count; j++)
            is_wanted = chosen[j].scope != stack->scope ||
                        rank_of(profile, &chosen[j]) != rank_of(profile, stack);
        best = is_wanted ? stack : best;
    }
    return best;
}

static void write_quiet_threads(struct export *export)
{
    const struct lapwing_profile *profile = export->profile;
    struct lw_open_stack chosen[MOST_QUIET];
    const struct lw_open_stack *stack;
    lw_metrics_family(&export->metrics, "thread_quiet_seconds", "gauge",
                      "Time since a thread inside this path began or ended a scope.");
    for (size_t i = 0; i < MOST_QUIET && (stack = next_quietest(profile, chosen, i)); i++) {
        chosen[i] = *stack;
        lw_metrics_value(&export->metrics,
                         LABELS({"path", path_label(profile, stack->scope).text},
                                {"rank", lw_label_of_integer(rank_of(profile, stack)).text}),
                         stack->quiet_ns / 1e9);
    }
}

static void write_stats(struct export *export, bool of_values)
{
    size_t written = 0;
    for (size_t i = 0; i < export->profile->stat_count; i++) {
        const struct lw_stat *stat = &export->profile->stats[i];
        if (stat->only_scopes || stat->of_values != of_values)
            continue;
        struct lw_label_value set = lw_label_of(stat->set), name = lw_label_of(stat->name);
        const struct lw_label *labels = LABELS({"set", set.text}, {"name", name.text});
        if (written++ >= MOST_ROWS)
            export->omitted++;
        else if (of_values)
            lw_metrics_summary(&export->metrics, labels, &stat->summary);
        else
            lw_metrics_histogram(&export->metrics, labels, &stat->summary);
    }
}

static void write_named_figures(struct export *export)
{
    struct lw_metrics *metrics = &export->metrics;
    const struct lapwing_profile *profile = export->profile;
    lw_metrics_family(metrics, "stat_duration_seconds", "histogram", "A stat's durations.");
    write_stats(export, false);
    lw_metrics_family(metrics, "stat_value", "summary", "A stat's plain values.");
    write_stats(export, true);
    lw_metrics_family(metrics, "latest_value", "gauge", "What LAPWING_COUNTER last set.");
    for (size_t i = 0, count = limit(export, profile->counter_count); i < count; i++)
        lw_metrics_value(metrics, LABELS({"name", lw_label_of(profile->counters[i].name).text}),
                         profile->counters[i].last);
}

enum barrier_figure {
    ROUNDS,
    INCOMPLETE_ROUNDS,
    STRAGGLER
};

/* Each process that has a barrier of its own by one name adds to one series. */
static void write_barriers(struct export *export, enum barrier_figure figure)
{
    const struct lw_barrier *all = export->profile->barriers;
    size_t count = export->profile->barrier_count, written = 0;
    for (size_t first = 0, next = 0; first < count; first = next) {
        double sums[] = {[ROUNDS] = 0, [INCOMPLETE_ROUNDS] = 0, [STRAGGLER] = -1};
        for (; next < count && strcmp(all[next].name, all[first].name) == 0 &&
               strcmp(all[next].set, all[first].set) == 0;
             next++) {
            const struct lw_barrier_participant *late = lw_barrier_straggler(&all[next]);
            sums[ROUNDS] += (double)all[next].rounds;
            sums[INCOMPLETE_ROUNDS] += (double)all[next].faults.incomplete_rounds;
            sums[STRAGGLER] = late ? (double)late->id : sums[STRAGGLER];
        }
        if (written++ >= MOST_ROWS)
            export->omitted += figure == ROUNDS;
        else
            lw_metrics_value(&export->metrics,
                             LABELS({"set", lw_label_of(all[first].set).text},
                                    {"name", lw_label_of(all[first].name).text}),
                             sums[figure]);
    }
}

static void write_barrier_families(struct export *export)
{
    struct lw_metrics *metrics = &export->metrics;
    lw_metrics_family(metrics, "barrier_rounds", "gauge", "Complete rounds that were judged.");
    write_barriers(export, ROUNDS);
    lw_metrics_family(metrics, "barrier_incomplete_rounds", "gauge", "Rounds that were given up.");
    write_barriers(export, INCOMPLETE_ROUNDS);
    lw_metrics_family(metrics, "barrier_straggler", "gauge", "Its rank or id, or -1 for none.");
    write_barriers(export, STRAGGLER);
}

static double last_point(const struct lw_series *series)
{
    return series ? series->points[series->point_count - 1].mean : NAN;
}

/* The sum of a series' latest points, over the running processes. */
static double latest(const struct lapwing_profile *profile, const char *name)
{
    double sum = NAN;
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct lw_series *series = &profile->series[i];
        if (series->beside != LW_NO_INDEX && strcmp(series->name, name) == 0 &&
            profile->processes[series->beside].state == LW_PROCESS_RUNNING)
            sum = fmax(sum, 0) + last_point(series);
    }
    return sum;
}

static double gauge_of(const struct lw_figure_spec *spec, const void *owner)
{
    return lw_figure_of(spec, owner).value / (spec->unit == LW_IN_NS ? 1e9 : 1);
}

static void write_gpu(struct lw_metrics *metrics, const struct lw_gpu *gpu, double value)
{
    lw_metrics_value(metrics,
                     LABELS({"host", lw_label_of(gpu->host).text},
                            {"gpu", lw_label_of_integer(gpu->index).text},
                            {"mig", lw_label_of_integer(gpu->instance).text},
                            {"uuid", lw_label_of(gpu->uuid).text}),
                     value);
}

static void write_gpus(struct export *export)
{
    struct lw_metrics *metrics = &export->metrics;
    const struct lw_gpu *gpus = export->profile->gpus;
    size_t count = limit(export, export->profile->gpu_count);
    lw_metrics_family(metrics, "gpu_memory_bytes", "gauge", "Memory in use on the whole card.");
    for (size_t i = 0; i < count; i++)
        write_gpu(metrics, &gpus[i], last_point(gpus[i].live_memory));
    lw_metrics_family(metrics, "gpu_utilization_ratio", "gauge",
                      "Share of time in which a kernel ran.");
    for (size_t i = 0; i < count; i++)
        write_gpu(metrics, &gpus[i], last_point(gpus[i].live_utilization));
    lw_metrics_family(metrics, "gpu_power_watts", "gauge", "The card's power.");
    for (size_t i = 0; i < count; i++)
        write_gpu(metrics, &gpus[i], last_point(gpus[i].live_watts));
    for (const struct lw_figure_spec *spec = lw_gpu_figures; spec->key; spec++) {
        if (!spec->metric)
            continue;
        lw_metrics_family(metrics, spec->metric, "gauge", spec->help);
        for (size_t i = 0; i < count; i++)
            write_gpu(metrics, &gpus[i], gauge_of(spec, &gpus[i]));
    }
}

static bool have_same_labels(const struct lapwing_profile *profile, const struct lw_device *a,
                             const struct lw_device *b)
{
    const struct lw_process *processes = profile->processes;
    return a->index == b->index && processes[a->process].rank == processes[b->process].rank &&
           processes[a->process].host == processes[b->process].host;
}

/* The processes of one rank that used one device add to one series. */
static void write_device(struct export *export, const struct lw_figure_spec *spec, size_t index,
                         size_t count)
{
    const struct lapwing_profile *profile = export->profile;
    const struct lw_device *device = &profile->devices[index];
    const struct lw_process *process = &profile->processes[device->process];
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        if (!have_same_labels(profile, device, &profile->devices[i]))
            continue;
        if (i < index)
            return;
        sum += gauge_of(spec, &profile->devices[i]);
    }
    lw_metrics_value(&export->metrics,
                     LABELS({"host", lw_label_of(process->host).text},
                            {"rank", lw_label_of_integer(process->rank).text},
                            {"gpu", lw_label_of_integer(device->index).text}),
                     sum);
}

static void write_devices(struct export *export)
{
    size_t count = limit(export, export->profile->device_count);
    for (const struct lw_figure_spec *spec = lw_device_figures; spec->key; spec++) {
        lw_metrics_family(&export->metrics, spec->metric, "gauge", spec->help);
        for (size_t i = 0; i < count; i++)
            write_device(export, spec, i, count);
    }
}

static void write_gauge(struct lw_metrics *metrics, const char *name, const char *help,
                        double value)
{
    lw_metrics_family(metrics, name, "gauge", help);
    lw_metrics_value(metrics, NULL, value);
}

static double latest_start_ns(const struct lapwing_profile *profile)
{
    const struct lw_repeats *runs = &profile->repeats;
    return runs->count ? runs->list[runs->count - 1].started_ns : profile->started_ns;
}

static void write_usage(struct export *export)
{
    struct lw_metrics *metrics = &export->metrics;
    const struct lapwing_profile *profile = export->profile;
    const struct lw_usage *usage = &profile->usage;
    bool has_states = !lw_profile_is_imported(profile);
    lw_metrics_family(metrics, "processes", "gauge", "The recording's processes.");
    for (enum lw_process_state state = 0; state <= LW_PROCESS_ENDED && has_states; state++) {
        double count = 0;
        for (size_t i = 0; i < profile->process_count; i++)
            count += profile->processes[i].state == state;
        lw_metrics_value(metrics, LABELS({"state", lw_process_states[state]}), count);
    }
    write_gauge(metrics, "start_time_seconds", "When the latest run began, since the Unix epoch.",
                profile->is_undated ? NAN : latest_start_ns(profile) / 1e9);
    write_gauge(metrics, "wall_seconds", "How long its runs have taken, in all.",
                usage->wall_ns.value / 1e9);
    lw_metrics_family(metrics, "cpu_seconds_total", "counter", "CPU time of all its processes.");
    double watched_ns = usage->user_ns.value + usage->system_ns.value;
    lw_metrics_value(
        metrics, NULL,
        (isnan(watched_ns) ? usage->cpu_cores.value * usage->wall_ns.value : watched_ns) / 1e9);
    write_gauge(metrics, "rss_bytes", "Resident memory, summed over its running processes.",
                fmax(latest(profile, "tree RSS"), latest(profile, "RSS")));
    for (const struct lw_figure_spec *spec = lw_usage_figures; spec->key; spec++)
        if (spec->metric)
            write_gauge(metrics, spec->metric, spec->help, gauge_of(spec, usage));
}

bool lw_prometheus_label_is_free(const char *name, size_t length)
{
    static const char *const own[] = {"path", "rank", "set",   "name", "host",    "gpu",
                                      "mig",  "uuid", "state", "le",   "quantile"};
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        if (strlen(own[i]) == length && strncmp(name, own[i], length) == 0)
            return false;
    return true;
}

int lw_render_prometheus(const struct lapwing_profile *profile,
                         const struct lw_render_options *options, FILE *stream)
{
    struct export export = {.metrics.common = options->labels, .profile = profile};
    lw_buffer_init(&export.metrics.out, stream);
    choose_paths(&export, options->asked.depth);
    write_usage(&export);
    write_scopes(&export);
    write_quiet_threads(&export);
    write_named_figures(&export);
    write_barrier_families(&export);
    write_gpus(&export);
    write_devices(&export);
    write_gauge(&export.metrics, "warnings", "Warnings, which lapwing report shows.",
                (double)profile->warning_count);
    write_gauge(&export.metrics, "omitted_rows", "Paths and other rows past the limits.",
                (double)export.omitted);
    return lw_buffer_finish(&export.metrics.out);
}
