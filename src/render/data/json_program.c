/* The program as a whole in the JSON report: its usage, processes, warnings and facts. */
#include "render/data/figures.h"
#include "render/data/json.h"
#include "render/data/reasons.h"

static void put_start(struct object *object, const struct lapwing_profile *profile, double ns,
                      const char *reason)
{
    if (profile->is_undated)
        put_unknown(object, "started_unix_ns", LW_UNDATED_REASON);
    put_rounded(object, profile->is_undated ? "started_ns" : "started_unix_ns", ns, reason);
}

void lw_json_put_usage(struct object *top, const struct lw_json_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    struct object object;
    begin_object(&object, member(top, "usage"));
    put_start(&object, profile, profile->started_ns, "nothing was recorded");
    struct lw_fields fields = {0};
    lw_fields_of_figures(&fields, lw_usage_figures, &profile->usage, NULL);
    put_fields(&object, &fields);
    lw_json_put_repeats(&object, profile, profile->repeats, LW_REPEATS_OF_USAGE);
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

static void put_fate(struct object *object, const struct lw_process *process)
{
    if (lw_process_is_imported(process)) {
        static const char *const keys[] = {"state", "exit_status", "signal", "oom_killed"};
        for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
            put_unknown(object, keys[i], LW_NOT_IN_TRACE_REASON);
        return;
    }
    lw_json_string(member(object, "state"), lw_process_states[process->state]);
    bool ended_itself = process->state != LW_PROCESS_RUNNING && process->state != LW_PROCESS_KILLED;
    if (process->exit_status < 0 && ended_itself)
        put_unknown(object, "exit_status", "lapwing did not start this process");
    else
        put_if(object, "exit_status", process->exit_status >= 0, process->exit_status);
    put_if(object, "signal", process->signal != 0, process->signal);
    put_out_of_memory(object, process);
}

static void fill_process(struct object *object, const struct lw_json_report *report, size_t index)
{
    const struct lw_process *process = &report->profile->processes[index];
    lw_json_signed(member(object, "pid"), process->pid);
    lw_json_signed(member(object, "processes"), (int64_t)process->members);
    put_if(object, "rank", process->rank >= 0, process->rank);
    lw_json_string(member(object, "command"), process->command);
    lw_json_bool(member(object, "is_command"), process->is_command);
    put_start(object, report->profile, process->started_ns, "it was not recorded");
    lw_json_string(member(object, "host"), process->host);
    lw_json_string(member(object, "clock"), process->clock);
    put_if(object, "clock_offset_ns", process->clock_offset.is_estimated,
           process->clock_offset.ns + (int64_t)(process->clock_offset.drift_ns / 2));
    put_fate(object, process);
    lw_json_unsigned(member(object, "threads"), process->threads);
    put_rounded(object, "recording_bytes", process->recording_bytes, "it was not measured");
    struct lw_fields costs = {0};
    lw_fields_of_process_costs(&costs, process);
    put_fields(object, &costs);
}

void lw_json_put_processes(struct object *top, const struct lw_json_report *report)
{
    lw_json_put_list(top, "processes", report, report->profile->process_count, fill_process);
}

static void fill_member(struct object *object, const struct lw_json_report *report, size_t index)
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

void lw_json_put_process_tree(struct object *top, const struct lw_json_report *report)
{
    const struct lw_process_tree *tree = &report->profile->tree;
    struct lw_json *json = member(top, "process_tree");
    if (!tree->was_watched) {
        lw_json_null(json);
        return;
    }
    struct object object;
    begin_object(&object, json);
    lw_json_unsigned(member(&object, "samples"), tree->readings);
    lw_json_unsigned(member(&object, "pss_samples"), tree->pss_readings);
    lw_json_unsigned(member(&object, "processes_seen"), tree->processes_seen);
    lw_json_string(member(&object, "suggestion"), lw_suggestions[tree->suggestion]);
    lw_json_put_list(&object, "largest", report, tree->member_count, fill_member);
    end_object(&object);
}

static void fill_warning(struct object *object, const struct lw_json_report *report, size_t index)
{
    lw_json_string(member(object, "code"), report->profile->warnings[index].code);
    lw_json_string(member(object, "message"), report->profile->warnings[index].message);
}

void lw_json_put_warnings(struct object *top, const struct lw_json_report *report)
{
    lw_json_put_list(top, "warnings", report, report->profile->warning_count, fill_warning);
}

static void fill_fact(struct object *object, const struct lw_json_report *report, size_t index)
{
    lw_json_string(member(object, "key"), report->profile->facts[index].key);
    lw_json_string(member(object, "value"), report->profile->facts[index].value);
    if (report->profile->facts[index].candidate)
        lw_json_string(member(object, "candidate"), report->profile->facts[index].candidate);
}

void lw_json_put_facts(struct object *top, const struct lw_json_report *report)
{
    lw_json_put_list(top, "facts", report, report->profile->fact_count, fill_fact);
}

void lw_json_put_timeline(struct object *top, const struct lw_json_report *report)
{
    const struct lw_timeline_facts *timeline = &report->profile->timeline;
    struct lw_json *json = member(top, "timeline");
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
