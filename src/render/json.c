/* The JSON report. docs/report.schema.json describes it. */
#include "render/render.h"

#include "render/json_writer.h"
#include "render/reasons.h"

#include <math.h>

enum {
    SCHEMA_VERSION = 1,
    LONGEST_PATH = 1024, /* Spelling out every path is quadratic in the depth. */
    MOST_UNKNOWN_KEYS = 16,
};

/* An object being written, with the reasons for its nulls so far. */
struct object {
    struct lw_json *json;
    struct {
        const char *key, *reason;
    } unknown[MOST_UNKNOWN_KEYS];
    size_t unknown_count;
};

static void begin_object(struct object *object, struct lw_json *json)
{
    object->json = json;
    object->unknown_count = 0;
    lw_json_open(json, '{');
}

static struct lw_json *member(struct object *object, const char *key)
{
    lw_json_key(object->json, key);
    return object->json;
}

static void end_object(struct object *object)
{
    if (object->unknown_count > 0) {
        lw_json_open(member(object, "unknown"), '{');
        for (size_t i = 0; i < object->unknown_count; i++)
            lw_json_string(member(object, object->unknown[i].key), object->unknown[i].reason);
        lw_json_close(object->json, '}');
    }
    lw_json_close(object->json, '}');
}

static void put_unknown(struct object *object, const char *key, const char *reason)
{
    lw_json_null(member(object, key));
    if (object->unknown_count == MOST_UNKNOWN_KEYS)
        return;
    object->unknown[object->unknown_count].key = key;
    object->unknown[object->unknown_count++].reason = reason;
}

static void put_rounded(struct object *object, const char *key, double value, const char *reason)
{
    if (isfinite(value))
        lw_json_rounded(member(object, key), value);
    else
        put_unknown(object, key, reason);
}

static void put_real(struct object *object, const char *key, double value, const char *reason)
{
    if (isfinite(value))
        lw_json_real(member(object, key), value);
    else
        put_unknown(object, key, reason);
}

static void put_figure(struct object *object, const char *key, const struct lw_figure *figure)
{
    put_rounded(object, key, figure->value, lw_figure_reason(figure));
}

static void put_cores(struct object *object, const struct lw_figure *cores)
{
    put_real(object, "cpu_cores", round(cores->value * 1e4) / 1e4, lw_figure_reason(cores));
}

/* A null with no reason: the key does not apply. */
static void put_if(struct object *object, const char *key, bool applies, int64_t value)
{
    if (applies)
        lw_json_signed(member(object, key), value);
    else
        lw_json_null(member(object, key));
}

static void put_path(struct object *object, const struct lapwing_profile *profile, uint32_t scope)
{
    if (profile->scopes[scope].depth >= LONGEST_PATH) {
        put_unknown(object, "path", "it has over 1024 names: follow parent");
        return;
    }
    uint32_t path[LONGEST_PATH];
    size_t length = 0;
    for (; scope != LW_NO_INDEX && length < LONGEST_PATH; scope = profile->scopes[scope].parent)
        path[length++] = scope;
    lw_json_open(member(object, "path"), '[');
    while (length > 0)
        lw_json_string(object->json, profile->scopes[path[--length]].name);
    lw_json_close(object->json, ']');
}

static void put_usage(struct object *report, const struct lapwing_profile *profile)
{
    struct object object;
    begin_object(&object, member(report, "usage"));
    put_rounded(&object, "started_unix_ns", profile->started_ns, "nothing was recorded");
    put_figure(&object, "wall_ns", &profile->usage.wall_ns);
    put_cores(&object, &profile->usage.cpu_cores);
    put_figure(&object, "peak_rss_bytes", &profile->usage.peak_rss);
    put_figure(&object, "peak_pss_bytes", &profile->usage.peak_pss);
    end_object(&object);
}

static void fill_process(struct object *object, const struct lapwing_profile *profile, size_t index)
{
    static const char *const states[] = {
        [LW_PROCESS_RUNNING] = "running",
        [LW_PROCESS_EXITED] = "exited",
        [LW_PROCESS_KILLED] = "killed",
        [LW_PROCESS_VANISHED] = "vanished",
    };
    const struct lw_process *process = &profile->processes[index];
    lw_json_signed(member(object, "pid"), process->pid);
    put_if(object, "rank", process->rank >= 0, process->rank);
    lw_json_string(member(object, "command"), process->command);
    lw_json_string(member(object, "host"), process->host);
    lw_json_string(member(object, "clock"), process->clock);
    lw_json_string(member(object, "state"), states[process->state]);
    bool ended_itself =
        process->state == LW_PROCESS_EXITED || process->state == LW_PROCESS_VANISHED;
    if (process->exit_status < 0 && ended_itself)
        put_unknown(object, "exit_status", "lapwing did not start this process");
    else
        put_if(object, "exit_status", process->exit_status >= 0, process->exit_status);
    put_if(object, "signal", process->signal != 0, process->signal);
    lw_json_unsigned(member(object, "threads"), process->threads);
    put_rounded(object, "recording_bytes", process->recording_bytes, "it was not measured");
}

static void put_scope_figures(struct object *object, const struct lw_scope *scope)
{
    const struct lw_summary *time = &scope->time;
    const char *reason = lw_time_reason(time);
    lw_json_unsigned(member(object, "count"), time->count);
    lw_json_unsigned(member(object, "open"), scope->open);
    put_rounded(object, "open_ns", scope->open_ns, "the open calls were not timed");
    put_rounded(object, "total_ns", time->total, reason);
    put_rounded(object, "self_ns", scope->self_ns, reason);
    put_rounded(object, "min_ns", time->min, reason);
    put_rounded(object, "p50_ns", lw_summary_quantile(time, 0.5), reason);
    put_rounded(object, "p90_ns", lw_summary_quantile(time, 0.9), reason);
    put_rounded(object, "p99_ns", lw_summary_quantile(time, 0.99), reason);
    put_rounded(object, "max_ns", time->max, reason);
    lw_json_bool(member(object, "estimated"), time->estimated);
    lw_json_bool(member(object, "self_estimated"), scope->self_estimated);
}

static void fill_scope(struct object *object, const struct lapwing_profile *profile, size_t index)
{
    const struct lw_scope *scope = &profile->scopes[index];
    put_path(object, profile, (uint32_t)index);
    lw_json_string(member(object, "name"), scope->name);
    put_if(object, "parent", scope->parent != LW_NO_INDEX, scope->parent);
    lw_json_unsigned(member(object, "threads"), scope->threads);
    put_scope_figures(object, scope);
}

static void fill_flat(struct object *object, const struct lapwing_profile *profile, size_t index)
{
    lw_json_string(member(object, "name"), profile->flat[index].name);
    put_scope_figures(object, &profile->flat[index]);
}

static void fill_open_stack(struct object *object, const struct lapwing_profile *profile,
                            size_t index)
{
    const struct lw_open_stack *stack = &profile->open_stacks[index];
    put_path(object, profile, stack->scope);
    lw_json_unsigned(member(object, "scope"), stack->scope);
    lw_json_unsigned(member(object, "process"), stack->process);
    lw_json_signed(member(object, "thread_id"), stack->thread_id);
    lw_json_string(member(object, "thread_name"), stack->thread_name);
    put_rounded(object, "elapsed_ns", stack->elapsed_ns, "this call was not timed");
}

static void put_run_times(struct object *object, const struct lw_phase *phase)
{
    const char *reason = lw_phase_reason(phase);
    put_rounded(object, "total_ns", phase->time.total, reason);
    put_rounded(object, "first_ns", phase->time.first, reason);
    put_rounded(object, "min_ns", phase->time.min, reason);
    put_rounded(object, "mean_ns", phase->time.mean, reason);
    put_rounded(object, "geomean_ns", phase->time.geomean, reason);
    put_rounded(object, "p50_ns", phase->time.p50, reason);
    put_rounded(object, "p90_ns", phase->time.p90, reason);
    put_rounded(object, "p99_ns", phase->time.p99, reason);
    put_rounded(object, "max_ns", phase->time.max, reason);
}

static void fill_phase(struct object *object, const struct lapwing_profile *profile, size_t index)
{
    static const char *const peak_methods[] = {
        [LAPWING_PEAK_UNKNOWN] = "unknown",
        [LAPWING_PEAK_SAMPLED] = "sampled",
        [LAPWING_PEAK_EXACT] = "exact",
    };
    const struct lw_phase *phase = &profile->phases[index];
    lw_json_string(member(object, "name"), phase->name);
    lw_json_unsigned(member(object, "runs"), phase->runs);
    lw_json_bool(member(object, "failed"), phase->failed);
    put_run_times(object, phase);
    put_cores(object, &phase->cpu_cores);
    put_figure(object, "start_rss_bytes", &phase->start_rss);
    put_figure(object, "end_rss_bytes", &phase->end_rss);
    put_figure(object, "peak_rss_bytes", &phase->peak_rss);
    lw_json_string(member(object, "peak_rss_method"), peak_methods[phase->peak_rss_method]);
    lw_json_open(member(object, "run_ns"), '[');
    for (size_t run = 0; run < phase->kept_runs; run++)
        lw_json_signed(object->json, phase->run_ns[run]);
    lw_json_close(object->json, ']');
}

static void fill_counter(struct object *object, const struct lapwing_profile *profile, size_t index)
{
    const struct lw_counter *counter = &profile->counters[index];
    const struct lw_summary *values = &counter->values;
    const char *reason = lw_counter_reason(counter);
    lw_json_string(member(object, "name"), counter->name);
    lw_json_unsigned(member(object, "count"), values->count);
    put_real(object, "last", counter->last, reason);
    put_real(object, "total", values->total, reason);
    put_real(object, "min", values->min, reason);
    put_real(object, "mean", values->total / (double)values->count, reason);
    put_real(object, "p50", lw_summary_quantile(values, 0.5), reason);
    put_real(object, "p90", lw_summary_quantile(values, 0.9), reason);
    put_real(object, "p99", lw_summary_quantile(values, 0.99), reason);
    put_real(object, "max", values->max, reason);
}

static void fill_fact(struct object *object, const struct lapwing_profile *profile, size_t index)
{
    lw_json_string(member(object, "key"), profile->facts[index].key);
    lw_json_string(member(object, "value"), profile->facts[index].value);
}

static void fill_warning(struct object *object, const struct lapwing_profile *profile, size_t index)
{
    lw_json_string(member(object, "code"), profile->warnings[index].code);
    lw_json_string(member(object, "message"), profile->warnings[index].message);
}

typedef void fill_function(struct object *, const struct lapwing_profile *, size_t index);

static void put_list(struct object *report, const char *key, const struct lapwing_profile *profile,
                     size_t count, fill_function *fill)
{
    lw_json_open(member(report, key), '[');
    for (size_t i = 0; i < count && report->json->writer->status == 0; i++) {
        struct object object;
        begin_object(&object, report->json);
        fill(&object, profile, i);
        end_object(&object);
    }
    lw_json_close(report->json, ']');
}

static void put_empty_list(struct object *report, const char *key)
{
    lw_json_open(member(report, key), '[');
    lw_json_close(report->json, ']');
}

int lw_render_json(const struct lapwing_profile *profile, const struct lw_render_options *options,
                   FILE *stream)
{
    (void)options;
    struct lw_writer writer;
    lw_writer_init(&writer, stream);
    struct lw_json json = {.writer = &writer, .broken_depth = 2};
    struct object report;
    begin_object(&report, &json);
    lw_json_unsigned(member(&report, "schema"), SCHEMA_VERSION);
    put_usage(&report, profile);
    put_list(&report, "processes", profile, profile->process_count, fill_process);
    put_list(&report, "warnings", profile, profile->warning_count, fill_warning);
    put_list(&report, "phases", profile, profile->phase_count, fill_phase);
    put_list(&report, "open_stacks", profile, profile->open_stack_count, fill_open_stack);
    put_list(&report, "scopes", profile, profile->scope_count, fill_scope);
    put_list(&report, "flat", profile, profile->flat_count, fill_flat);
    put_list(&report, "counters", profile, profile->counter_count, fill_counter);
    put_list(&report, "facts", profile, profile->fact_count, fill_fact);
    put_empty_list(&report, "gpus");
    put_empty_list(&report, "barriers");
    lw_json_null(member(&report, "comparison"));
    end_object(&report);
    lw_write_char(&writer, '\n');
    return lw_writer_finish(&writer);
}
