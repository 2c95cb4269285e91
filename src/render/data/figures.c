#include "render/data/figures.h"

#include "render/data/reasons.h"

#include <math.h>

static void add_total(struct lw_fields *fields, const void *owner)
{
    const struct lw_scope *scope = owner;
    lw_fields_number(fields, LW_FIELD_ROUNDED, "total_ns", lw_scope_total_ns(scope),
                     lw_time_reason(&scope->time));
}

static void add_percentiles(struct lw_fields *fields, const void *owner)
{
    static const char *const keys[] = {"p50_ns", "p90_ns", "p99_ns"};
    const struct lw_summary *time = &((const struct lw_scope *)owner)->time;
    lw_fields_percentiles(fields, LW_FIELD_ROUNDED, keys, lw_summary_spread(time),
                          lw_time_reason(time));
}

static void add_estimated(struct lw_fields *fields, const void *owner)
{
    const struct lw_scope *scope = owner;
    lw_fields_flag(fields, "estimated", scope->time.estimated || lw_scope_is_adjusted(scope));
}

/* clang-format off */
#define STORED(tag, name, field)                                                   \
    .key = (name), .offset = offsetof(struct tag, field),                          \
    .storage = _Generic(((struct tag *)0)->field,                                  \
        struct lw_figure: LW_STORED_AS_FIGURE, double: LW_STORED_AS_DOUBLE,        \
        uint64_t: LW_STORED_AS_UINT64, bool: LW_STORED_AS_BOOL)
#define USAGE(key, field) STORED(lw_usage, key, field)
#define SCOPE(key, field) STORED(lw_scope, key, field)
#define GPU(key, field) STORED(lw_gpu, key, field)
#define DEVICE(field) STORED(lw_device, #field, field), LW_IN_NS
#define SAMPLING(field) STORED(lw_sampling, #field, field)
#define FUNCTION(field) STORED(lw_function, #field, field)

/* The text's first line has the first four, and Prometheus has the first two in its own way. */
const struct lw_figure_spec lw_usage_figures[] = {
    {USAGE("wall_ns", wall_ns), LW_IN_NS},
    {USAGE("cpu_cores", cpu_cores), LW_IN_PLAIN},
    {USAGE("peak_rss_bytes", peak_rss), LW_IN_BYTES,
     .metric = "peak_rss_bytes", .help = "The largest process's peak."},
    {USAGE("peak_pss_bytes", peak_pss), LW_IN_BYTES,
     .metric = "peak_pss_bytes", .help = "The sampled peak of the sum."},
    {USAGE("user_ns", user_ns), LW_IN_NS, .label = "user", LW_FIGURE_SHOWN_AT_ZERO},
    {USAGE("system_ns", system_ns), LW_IN_NS, .label = "system", LW_FIGURE_SHOWN_AT_ZERO},
    {USAGE("throttled_ns", throttled_ns), LW_IN_NS, .label = "throttled", LW_FIGURE_OF_CGROUP},
    {USAGE("voluntary_switches", voluntary_switches), LW_IN_EVENTS,
     .label = "switches", LW_FIGURE_PLUS_NEXT},
    {USAGE("involuntary_switches", involuntary_switches), LW_IN_EVENTS},
    {USAGE("minor_faults", minor_faults), LW_IN_EVENTS, .label = "faults", LW_FIGURE_PLUS_NEXT},
    {USAGE("major_faults", major_faults), LW_IN_EVENTS, .label = "major faults"},
    {USAGE("read_bytes", read_bytes), LW_IN_BYTES, .label = "read"},
    {USAGE("written_bytes", written_bytes), LW_IN_BYTES, .label = "written"},
    {USAGE("wall_lower_bound", wall_is_lower_bound),
     .metric = "wall_is_lower_bound", .help = "1 if a process was not seen to end."},
    {USAGE("cpu_lower_bound", cpu_is_lower_bound),
     .metric = "cpu_is_lower_bound", .help = "1 if the kernel dropped children's work."},
    {USAGE("pss_estimated", pss_is_estimated),
     .metric = "pss_is_estimated", .help = "1 if the PSS is from a sample of the pages."},
    {0},
};

/* For paths and names alike. Their text has marks and footnotes, so it is in sections/scopes.c. */
const struct lw_figure_spec lw_scope_figures[] = {
    {SCOPE("count", time.count), LW_IN_EVENTS},
    {SCOPE("open", open), LW_IN_EVENTS},
    {SCOPE("open_ns", open_ns), LW_IN_NS, .reason = "the open calls were not timed"},
    {SCOPE("total_ns", time.total), LW_IN_NS, .add = add_total},
    {SCOPE("self_ns", self_ns), LW_IN_NS},
    {SCOPE("min_ns", time.min), LW_IN_NS},
    {"percentiles", .add = add_percentiles},
    {SCOPE("max_ns", time.max), LW_IN_NS},
    {SCOPE("estimated", time.estimated), .add = add_estimated},
    {SCOPE("self_estimated", self_estimated)},
    {0},
};

const struct lw_figure_spec lw_launch_figures[] = {
    {SCOPE("launches", launches), LW_IN_EVENTS},
    {SCOPE("device_ns", device_ns), LW_IN_NS},
    {SCOPE("device_self_ns", device_self_ns), LW_IN_NS},
    {0},
};

const struct lw_figure_spec lw_gpu_figures[] = {
    {GPU("watched_ns", watched_ns), LW_IN_NS},
    {GPU("total_memory_bytes", total_memory), LW_IN_BYTES,
     .label = "of", .column = 2, .priority = 3},
    {GPU("reserved_memory_bytes", reserved_memory), LW_IN_BYTES},
    {GPU("peak_memory_bytes", peak_memory), LW_IN_BYTES,
     .label = "peak used", .column = 1, .priority = 7,
     .metric = "gpu_peak_memory_bytes", .help = "The largest sample of its memory."},
    {GPU("mean_memory_bytes", mean_memory), LW_IN_BYTES},
    {GPU("peak_process_memory_bytes", peak_process_memory), LW_IN_BYTES,
     .label = "own", .column = 3, .priority = 5},
    {GPU("peak_utilization", peak_utilization), LW_IN_SHARE,
     .label = "peak", .column = 5, .priority = 4},
    {GPU("mean_utilization", mean_utilization), LW_IN_SHARE,
     .label = "busy", .column = 4, .priority = 6},
    {GPU("peak_memory_utilization", peak_memory_utilization), LW_IN_SHARE},
    {GPU("mean_memory_utilization", mean_memory_utilization), LW_IN_SHARE},
    {GPU("peak_power_watts", peak_watts), LW_IN_PLAIN},
    {GPU("mean_power_watts", mean_watts), LW_IN_PLAIN,
     .label = "watts", .column = 6, .priority = 2},
    {GPU("energy_joules", joules), LW_IN_PLAIN, .label = "joules", .column = 7, .priority = 1},
    {0},
};

const struct lw_figure_spec lw_device_figures[] = {
    {DEVICE(window_ns), .metric = "gpu_traced_seconds", .help = "The time that the trace covers."},
    {DEVICE(busy_ns), .metric = "gpu_busy_seconds", .help = "Time in which any stream ran."},
    {DEVICE(compute_ns), .metric = "gpu_compute_seconds", .help = "Time in compute kernels."},
    {DEVICE(copy_ns), .metric = "gpu_copy_seconds", .help = "Time in copies and fills."},
    {DEVICE(communication_ns),
     .metric = "gpu_communication_seconds", .help = "Time in kernels that communicate."},
    {DEVICE(hidden_ns),
     .metric = "gpu_hidden_seconds", .help = "Communication that overlapped compute."},
    {0},
};

const struct lw_figure_spec lw_function_figures[] = {
    {STORED(lw_function, "stacks", total_samples), LW_IN_EVENTS},
    {FUNCTION(self_cpu_ns), LW_IN_NS},
    {FUNCTION(total_cpu_ns), LW_IN_NS},
    {FUNCTION(self_blocked_ns), LW_IN_NS},
    {FUNCTION(total_blocked_ns), LW_IN_NS},
    {FUNCTION(total_idle_ns), LW_IN_NS},
    {STORED(lw_function, "samples", self_samples), LW_IN_EVENTS},
    {FUNCTION(self_cpu_error_ns), LW_IN_NS},
    {FUNCTION(total_cpu_error_ns), LW_IN_NS},
    {0},
};

const struct lw_figure_spec lw_sampling_figures[] = {
    {STORED(lw_sampling, "on_tick", is_on_tick)},
    {STORED(lw_sampling, "live", is_live)},
    {SAMPLING(samples), LW_IN_EVENTS},
    {SAMPLING(cpu_ns), LW_IN_NS},
    {SAMPLING(unexplained_ns), LW_IN_NS, .reason = "the command's CPU time was not recorded"},
    {SAMPLING(cut_ns), LW_IN_NS},
    {SAMPLING(guessed_ns), LW_IN_NS},
    {SAMPLING(blocked_ns), LW_IN_NS},
    {SAMPLING(idle_ns), LW_IN_NS},
    {0},
};
/* clang-format on */

struct lw_figure lw_figure_of(const struct lw_figure_spec *spec, const void *owner)
{
    const void *field = (const char *)owner + spec->offset;
    switch (spec->storage) {
    case LW_STORED_AS_FIGURE:
        return *(const struct lw_figure *)field;
    case LW_STORED_AS_DOUBLE:
        return (struct lw_figure){*(const double *)field, spec->reason};
    case LW_STORED_AS_UINT64:
        return (struct lw_figure){(double)*(const uint64_t *)field, NULL};
    case LW_STORED_AS_BOOL:
        return (struct lw_figure){*(const bool *)field, NULL};
    default:
        return (struct lw_figure){NAN, NULL};
    }
}

static void add_number(struct lw_fields *fields, const struct lw_figure_spec *spec,
                       struct lw_figure figure, const char *reason)
{
    figure.unknown = figure.unknown ? figure.unknown : reason;
    if (spec->unit < LW_IN_SHARE)
        lw_fields_figure(fields, spec->key, &figure);
    else
        lw_fields_number(fields, LW_FIELD_REAL, spec->key, figure.value, lw_figure_reason(&figure));
}

void lw_fields_of_figures(struct lw_fields *fields, const struct lw_figure_spec *table,
                          const void *owner, const char *reason)
{
    for (const struct lw_figure_spec *spec = table; spec->key; spec++) {
        const void *field = (const char *)owner + spec->offset;
        if (spec->add)
            spec->add(fields, owner);
        else if (spec->storage == LW_STORED_AS_UINT64)
            lw_fields_count(fields, spec->key, *(const uint64_t *)field);
        else if (spec->storage == LW_STORED_AS_BOOL)
            lw_fields_flag(fields, spec->key, *(const bool *)field);
        else
            add_number(fields, spec, lw_figure_of(spec, owner), reason);
    }
}
