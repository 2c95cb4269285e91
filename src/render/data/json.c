/* The JSON report. docs/report.schema.json describes it. */
#include "render/render.h"

#include "render/data/json_object.h"
#include "render/data/rank_fields.h"
#include "render/data/reasons.h"

#include <math.h>

enum {
    SCHEMA_VERSION = 1
};

struct report {
    const struct lapwing_profile *profile;
    const lapwing_report_options *asked;
    bool without_scopes;
    size_t most_runs;
    struct lw_view view;
};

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

static void put_path(struct object *object, const struct lw_scope *scopes, uint32_t scope)
{
    const char *names[LW_LONGEST_PATH];
    size_t length = lw_path_names(scopes, scope, names);
    if (length == 0) {
        put_unknown(object, "path", "it has over 1024 names: follow parent");
        return;
    }
    lw_json_open(member(object, "path"), '[');
    for (size_t i = 0; i < length; i++)
        lw_json_string(object->json, names[i]);
    lw_json_close(object->json, ']');
}

static void put_timeline(struct object *report, const struct lw_timeline_facts *timeline)
{
    struct lw_json *json = member(report, "timeline");
    if (!timeline->was_on) {
        lw_json_null(json);
        return;
    }
    struct object object;
    begin_object(&object, json);
    lw_json_unsigned(member(&object, "lost_events"), timeline->lost);
    uint64_t until = (uint64_t)timeline->lost_until_wall_ns - (uint64_t)timeline->origin_wall_ns;
    lw_json_signed(member(&object, "lost_until_ns"), timeline->lost ? (int64_t)until : 0);
    end_object(&object);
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
    put_figure(&object, "user_ns", &profile->usage.user_ns);
    put_figure(&object, "system_ns", &profile->usage.system_ns);
    put_figure(&object, "throttled_ns", &profile->usage.throttled_ns);
    put_figure(&object, "voluntary_switches", &profile->usage.voluntary_switches);
    put_figure(&object, "involuntary_switches", &profile->usage.involuntary_switches);
    put_figure(&object, "minor_faults", &profile->usage.minor_faults);
    put_figure(&object, "major_faults", &profile->usage.major_faults);
    put_figure(&object, "read_bytes", &profile->usage.read_bytes);
    put_figure(&object, "written_bytes", &profile->usage.written_bytes);
    lw_json_bool(member(&object, "wall_lower_bound"), profile->usage.wall_is_lower_bound);
    lw_json_bool(member(&object, "cpu_lower_bound"), profile->usage.cpu_is_lower_bound);
    lw_json_bool(member(&object, "pss_estimated"), profile->usage.pss_is_estimated);
    lw_json_put_repeats(&object, profile->repeats, LW_REPEATS_OF_USAGE);
    end_object(&object);
}

static void put_out_of_memory(struct object *object, const struct lw_process *process)
{
    static const char *const verdicts[] = {[LW_PROCESS_OOM_NO] = "no",
                                           [LW_PROCESS_OOM_PROBABLY] = "probably",
                                           [LW_PROCESS_OOM_YES] = "yes"};
    if (process->out_of_memory == LW_PROCESS_OOM_UNKNOWN)
        put_unknown(object, "oom_killed", LW_NO_OOM_COUNT_REASON);
    else if (process->out_of_memory == LW_PROCESS_OOM_UNSEEN &&
             process->state != LW_PROCESS_RUNNING && process->state != LW_PROCESS_EXITED)
        put_unknown(object, "oom_killed", "lapwing did not see this process end");
    else
        lw_json_string(member(object, "oom_killed"), verdicts[process->out_of_memory]);
}

static void fill_process(struct object *object, const struct report *report, size_t index)
{
    const struct lw_process *process = &report->profile->processes[index];
    lw_json_signed(member(object, "pid"), process->pid);
    lw_json_signed(member(object, "processes"), (int64_t)process->members);
    put_if(object, "rank", process->rank >= 0, process->rank);
    lw_json_string(member(object, "command"), process->command);
    lw_json_bool(member(object, "is_command"), process->is_command);
    put_rounded(object, "started_unix_ns", process->started_ns, "it was not recorded");
    lw_json_string(member(object, "host"), process->host);
    lw_json_string(member(object, "clock"), process->clock);
    put_if(object, "clock_offset_ns", process->clock_offset.is_estimated,
           process->clock_offset.ns + (int64_t)(process->clock_offset.drift_ns / 2));
    lw_json_string(member(object, "state"), lw_process_state_name(process));
    bool ended_itself = process->state != LW_PROCESS_RUNNING && process->state != LW_PROCESS_KILLED;
    if (process->exit_status < 0 && ended_itself)
        put_unknown(object, "exit_status", "lapwing did not start this process");
    else
        put_if(object, "exit_status", process->exit_status >= 0, process->exit_status);
    put_if(object, "signal", process->signal != 0, process->signal);
    put_out_of_memory(object, process);
    lw_json_unsigned(member(object, "threads"), process->threads);
    put_rounded(object, "recording_bytes", process->recording_bytes, "it was not measured");
    struct lw_fields costs = {0};
    lw_fields_of_process_costs(&costs, process);
    put_fields(object, &costs);
}

static void put_timers(struct object *object, const struct lw_scope *scope)
{
    if (!scope->timer_calls)
        return;
    lw_json_unsigned(member(object, "timer_calls"), scope->timer_calls);
    put_rounded(object, "timer_ns", scope->timer_ns, "the sum is not finite");
}

static void put_tree(struct object *parent, const char *key, struct lw_scope_tree tree,
                     bool of_sums, size_t rank_count)
{
    const struct lw_outline *outline = tree.outline;
    lw_json_open(member(parent, key), '[');
    for (size_t i = 0; i < outline->row_count && parent->json->out->status == 0; i++) {
        const struct lw_outline_row *row = &outline->rows[i];
        if (row->scope == LW_NO_INDEX)
            continue;
        struct lw_fields fields = {0};
        if (row->parent == LW_NO_INDEX)
            lw_fields_none(&fields, "parent", NULL);
        else
            lw_fields_count(&fields, "parent", outline->places[row->parent]);
        const struct lw_cost *cost = &tree.costs->paths[row->scope];
        if (of_sums) {
            lw_fields_of_sum(&fields, tree.costs, cost);
        } else {
            lw_fields_of_path(&fields, cost->scope);
        }
        struct object object;
        begin_object(&object, parent->json);
        put_path(&object, tree.scopes, row->scope);
        put_fields(&object, &fields);
        if (!of_sums) {
            if (cost->scope->time.estimated)
                lw_json_bool(member(&object, "sampled"), true);
            put_timers(&object, cost->scope);
            lw_json_put_histogram(&object, &cost->scope->time);
            lw_json_put_calls(&object, &cost->scope->calls, LW_REPEATS_OF_SCOPE);
            lw_json_put_repeats(&object, cost->scope->repeats, LW_REPEATS_OF_SCOPE);
            lw_json_put_over_ranks(&object, &cost->scope->ranks, rank_count);
        }
        end_object(&object);
    }
    lw_json_close(parent->json, ']');
}

static void fill_flat(struct object *object, const struct report *report, size_t index)
{
    const struct lw_view *view = &report->view;
    struct lw_fields fields = {0};
    const struct lw_scope *scope = report->asked->view == LAPWING_VIEW_FLAT
                                       ? view->costs.names[view->groups.members[index].index].scope
                                       : &report->profile->flat[index];
    lw_fields_of_scope(&fields, scope);
    lw_fields_text(&fields, "candidate", scope->candidate);
    put_fields(object, &fields);
    put_timers(object, scope);
}

static void put_row(struct lw_json *json, const struct lw_fields *fields)
{
    struct object object;
    begin_object(&object, json);
    put_fields(&object, fields);
    end_object(&object);
}

static void fill_group(struct object *object, const struct report *report, size_t index)
{
    const struct lw_costs *costs = &report->view.groups.costs;
    const struct lw_group *group = &report->view.groups.list[index];
    struct lw_fields fields = {0};
    lw_fields_of_group(&fields, costs, group);
    put_fields(object, &fields);
    lw_json_open(member(object, "members"), '[');
    for (size_t i = 0; i < group->member_count; i++) {
        fields.count = 0;
        lw_fields_of_member(&fields, costs, group, &costs->names[group->members[i].index]);
        put_row(object->json, &fields);
    }
    lw_json_close(object->json, ']');
}

static void put_stat(struct lw_json *json, const struct lw_stat *stat)
{
    struct lw_fields fields = {0};
    lw_fields_of_stat(&fields, stat);
    lw_fields_of_samples(&fields, stat, NULL);
    lw_fields_count(&fields, "open", stat->open);
    if (!stat->of_values) {
        lw_fields_count(&fields, "added", stat->added);
        lw_fields_number(&fields, LW_FIELD_ROUNDED, "added_ns", stat->added_ns, NULL);
        lw_fields_flag(&fields, "only_scopes", stat->only_scopes);
    }
    struct object object;
    begin_object(&object, json);
    put_fields(&object, &fields);
    if (!stat->of_values)
        lw_json_put_histogram(&object, &stat->summary);
    enum lw_repeats_of of = stat->of_values ? LW_REPEATS_OF_VALUES : LW_REPEATS_OF_DURATIONS;
    lw_json_put_calls(&object, &stat->calls, of);
    lw_json_put_repeats(&object, stat->repeats, of);
    lw_json_open(member(&object, "threads"), '[');
    for (size_t i = 0; i < stat->thread_count; i++) {
        fields.count = 0;
        lw_fields_count(&fields, "process", stat->threads[i].process);
        lw_fields_of_thread(&fields, &stat->threads[i]);
        lw_fields_of_samples(&fields, stat, &stat->threads[i]);
        put_row(json, &fields);
    }
    lw_json_close(json, ']');
    end_object(&object);
}

static void put_stats(struct object *parent, const struct report *report)
{
    lw_json_open(member(parent, "stats"), '[');
    for (size_t i = 0; i < report->profile->stat_count; i++) {
        if (lw_view_has_stat(report->asked, &report->profile->stats[i]))
            put_stat(parent->json, &report->profile->stats[i]);
    }
    lw_json_close(parent->json, ']');
}

static void fill_open_stack(struct object *object, const struct report *report, size_t index)
{
    const struct lw_open_stack *stack = &report->profile->open_stacks[index];
    uint32_t place = report->view.outline.places[stack->scope];
    put_path(object, report->profile->scopes, stack->scope);
    if (place == LW_NO_INDEX)
        put_unknown(object, "scope", "a filter hides it");
    else
        lw_json_unsigned(member(object, "scope"), place);
    lw_json_unsigned(member(object, "process"), stack->process);
    lw_json_signed(member(object, "thread_id"), stack->thread_id);
    lw_json_string(member(object, "thread_name"), stack->thread_name);
    put_rounded(object, "elapsed_ns", stack->elapsed_ns, "this call was not timed");
    put_rounded(object, "quiet_ns", stack->quiet_ns, "it was not measured");
}

static void fill_phase(struct object *object, const struct report *report, size_t index)
{
    const struct lw_phase *phase = &report->profile->phases[index];
    struct lw_fields fields = {0};
    lw_fields_of_phase(&fields, phase);
    put_fields(object, &fields);
    size_t stride = lw_json_run_stride(report->most_runs, phase->kept_runs);
    put_run_stride(object, stride);
    lw_json_open(member(object, "run_ns"), '[');
    for (size_t run = 0; run < phase->kept_runs; run += stride)
        lw_json_signed(object->json, phase->run_ns[run]);
    lw_json_close(object->json, ']');
    lw_json_put_repeats(object, phase->repeats, LW_REPEATS_OF_PHASE);
}

static void fill_counter(struct object *object, const struct report *report, size_t index)
{
    struct lw_fields fields = {0};
    const struct lw_counter *counter = &report->profile->counters[index];
    lw_fields_of_counter(&fields, counter);
    put_fields(object, &fields);
    lw_json_put_calls(object, &counter->calls, LW_REPEATS_OF_VALUES);
    lw_json_put_repeats(object, counter->repeats, LW_REPEATS_OF_VALUES);
}

static void fill_gpu(struct object *object, const struct report *report, size_t index)
{
    struct lw_fields fields = {0};
    lw_fields_of_gpu(&fields, &report->profile->gpus[index]);
    put_fields(object, &fields);
}

static void put_sampled(struct lw_json *json, const struct lw_series *series, double value)
{
    if (strcmp(series->unit, "bytes") == 0)
        lw_json_rounded(json, value);
    else
        lw_json_real(json, value < 1e9 ? round(value * 1e4) / 1e4 : value);
}

static void fill_series(struct object *object, const struct report *report, size_t index)
{
    const struct lw_series *series = &report->profile->series[index];
    lw_json_string(member(object, "name"), series->name);
    lw_json_string(member(object, "unit"), series->unit);
    put_if(object, "process", series->beside != LW_NO_INDEX, series->beside);
    if (series->gpu_uuid)
        lw_json_string(member(object, "gpu_uuid"), series->gpu_uuid);
    lw_json_string(member(object, "sampler"),
                   series->process == LW_NO_INDEX ? "launcher" : "monitor");
    lw_json_unsigned(member(object, "samples"), series->samples);
    lw_json_bool(member(object, "estimated"), series->is_estimated);
    put_sampled(member(object, "mean"), series, series->mean);
    put_sampled(member(object, "peak"), series, series->peak);
    struct lw_json *json = member(object, "points");
    lw_json_open(json, '[');
    for (size_t i = 0; i < series->point_count; i++) {
        const struct lw_point *point = &series->points[i];
        lw_json_open(json, '[');
        lw_json_signed(json, point->end_ns);
        lw_json_signed(json, point->covered_ns);
        put_sampled(json, series, point->mean);
        put_sampled(json, series, point->max);
        lw_json_close(json, ']');
    }
    lw_json_close(json, ']');
}

static void fill_fact(struct object *object, const struct report *report, size_t index)
{
    lw_json_string(member(object, "key"), report->profile->facts[index].key);
    lw_json_string(member(object, "value"), report->profile->facts[index].value);
    if (report->profile->facts[index].candidate)
        lw_json_string(member(object, "candidate"), report->profile->facts[index].candidate);
}

static void fill_warning(struct object *object, const struct report *report, size_t index)
{
    lw_json_string(member(object, "code"), report->profile->warnings[index].code);
    lw_json_string(member(object, "message"), report->profile->warnings[index].message);
}

typedef void fill_function(struct object *, const struct report *, size_t index);

static void put_list(struct object *parent, const char *key, const struct report *report,
                     size_t count, fill_function *fill)
{
    lw_json_open(member(parent, key), '[');
    for (size_t i = 0; i < count && parent->json->out->status == 0; i++) {
        struct object object;
        begin_object(&object, parent->json);
        fill(&object, report, i);
        end_object(&object);
    }
    lw_json_close(parent->json, ']');
}

static void fill_member(struct object *object, const struct report *report, size_t index)
{
    const struct lw_member *process = &report->profile->tree.members[index];
    lw_json_signed(member(object, "pid"), process->pid);
    lw_json_signed(member(object, "parent_pid"), process->parent_pid);
    lw_json_string(member(object, "host"), process->host);
    lw_json_string(member(object, "name"), process->name);
    lw_json_string(member(object, "command"), process->command);
    lw_json_rounded(member(object, "cpu_ns"), process->cpu_ns);
    put_rounded(object, "peak_rss_bytes", process->peak_rss, LW_MEMBER_PEAK_REASON);
}

static void put_process_tree(struct object *top, const struct report *report)
{
    const struct lw_process_tree *tree = &report->profile->tree;
    struct lw_json *json = member(top, "process_tree");
    if (!tree->was_watched) {
        lw_json_null(json);
        return;
    }
    struct object object;
    begin_object(&object, json);
    lw_json_unsigned(member(&object, "samples"), tree->samples);
    lw_json_unsigned(member(&object, "pss_samples"), tree->pss_samples);
    lw_json_unsigned(member(&object, "processes_seen"), tree->processes_seen);
    put_list(&object, "largest", report, tree->member_count, fill_member);
    end_object(&object);
}

static void put_scopes(struct object *top, const struct report *report)
{
    const struct lapwing_profile *profile = report->profile;
    const struct lw_view *view = &report->view;
    lapwing_view chosen = report->asked->view;
    put_tree(top, "scopes", (struct lw_scope_tree){profile->scopes, &view->costs, &view->outline},
             false, profile->rank_count);
    put_list(top, "flat", report,
             chosen == LAPWING_VIEW_FLAT ? view->groups.list->member_count : profile->flat_count,
             fill_flat);
    if (chosen == LAPWING_VIEW_SUMS)
        put_tree(top, "sums", lw_view_tree(view, profile, report->asked), true, 0);
    if (chosen == LAPWING_VIEW_GROUPS)
        put_list(top, "groups", report, view->groups.count, fill_group);
}

static void put_report(struct lw_buffer *out, const struct report *report)
{
    const struct lapwing_profile *profile = report->profile;
    struct lw_json json = {.out = out, .broken_depth = 2};
    struct object top;
    begin_object(&top, &json);
    lw_json_unsigned(member(&top, "schema"), SCHEMA_VERSION);
    if (report->asked->set || report->asked->stat)
        lw_json_bool(member(&top, "filtered"), true);
    put_usage(&top, profile);
    put_list(&top, "processes", report, profile->process_count, fill_process);
    lw_json_put_ranks(&top, profile);
    put_process_tree(&top, report);
    put_list(&top, "warnings", report, profile->warning_count, fill_warning);
    put_list(&top, "phases", report, profile->phase_count, fill_phase);
    put_list(&top, "open_stacks", report, profile->open_stack_count, fill_open_stack);
    if (!report->without_scopes) {
        put_scopes(&top, report);
        put_stats(&top, report);
    }
    put_list(&top, "counters", report, profile->counter_count, fill_counter);
    put_list(&top, "series", report, profile->series_count, fill_series);
    put_list(&top, "facts", report, profile->fact_count, fill_fact);
    put_timeline(&top, &profile->timeline);
    put_list(&top, "gpus", report, profile->gpu_count, fill_gpu);
    lw_json_put_barriers(&top, profile, report->asked);
    lw_json_put_models(&top, profile);
    lw_json_put_trials(&top, profile, report->most_runs);
    end_object(&top);
    lw_write_char(out, '\n');
}

int lw_render_json(const struct lapwing_profile *profile, const struct lw_render_options *options,
                   FILE *stream)
{
    struct lw_buffer out;
    lw_buffer_init(&out, stream);
    struct report report = {.profile = profile,
                            .asked = &options->asked,
                            .without_scopes = options->without_scopes,
                            .most_runs = options->most_runs};
    if (lw_view_compute(profile, report.asked, false, &report.view))
        put_report(&out, &report);
    else
        lw_buffer_fail(&out, LAPWING_ERROR_MEMORY);
    lw_view_free(&report.view);
    return lw_buffer_finish(&out);
}
