/* The program as a whole: its usage, processes, ranks, facts and warnings. */
#include "cli/saved/reader.h"

#include "render/data/reasons.h"

static void read_member(struct saved_reader *reader, const struct json_value *row)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("pid", lw_member, pid, SAVED_OR_ZERO),
        SAVED_MEMBER("parent_pid", lw_member, parent_pid, SAVED_OR_ZERO),
        SAVED_MEMBER("host", lw_member, host, 0),
        SAVED_MEMBER("name", lw_member, name, 0),
        SAVED_MEMBER("command", lw_member, command, SAVED_DETAIL),
        SAVED_MEMBER("cpu_ns", lw_member, cpu_ns, SAVED_OR_ZERO),
        SAVED_MEMBER("peak_rss_bytes", lw_member, peak_rss, 0)};
    struct lw_process_tree *tree = &reader->profile->tree;
    struct lw_member *member = SAVED_PUSH(reader, tree->members, tree->member_count);
    if (member)
        SAVED_FILL(reader, row, member, members);
}

static void read_process_tree(struct saved_reader *reader, const struct json_value *tree)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("samples", lw_process_tree, readings, 0),
        SAVED_MEMBER("pss_samples", lw_process_tree, pss_readings, 0),
        SAVED_MEMBER("processes_seen", lw_process_tree, processes_seen, 0)};
    reader->profile->tree.was_watched = tree;
    SAVED_FILL(reader, tree, &reader->profile->tree, members);
    reader->profile->tree.suggestion =
        SAVED_CHOICE(reader, tree, "suggestion", lw_suggestions, LW_SUGGEST_C);
    const struct json_value *largest = saved_objects(reader, tree, "largest");
    for (size_t i = 0; i < json_length(largest); i++)
        read_member(reader, json_item(largest, i));
}

/* Its origin is left at 0. */
static void read_timeline(struct saved_reader *reader, const struct json_value *timeline)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("lost_events", lw_timeline_facts, lost, 0),
        SAVED_MEMBER("lost_until_ns", lw_timeline_facts, lost_until_wall_ns,
                     SAVED_SIGNED | SAVED_OR_ZERO)};
    reader->profile->timeline.was_on = timeline;
    SAVED_FILL(reader, timeline, &reader->profile->timeline, members);
}

double saved_start(struct saved_reader *reader, const struct json_value *row)
{
    const struct json_value *undated = json_member(row, "started_ns");
    if (!undated)
        return saved_number(reader, row, "started_unix_ns");
    reader->profile->is_undated = true;
    return saved_number_of(reader, undated, "started_ns", SAVED_SIGNED);
}

void saved_read_usage(struct saved_reader *reader)
{
    struct lapwing_profile *profile = reader->profile;
    const struct json_value *usage = saved_object(reader, reader->report, "usage");
    if (!usage)
        saved_refuse(reader, "usage", "an object");
    saved_fill_figures(reader, usage, &profile->usage, lw_usage_figures);
    profile->started_ns = saved_start(reader, usage);
    profile->repeats = saved_read_repeats(reader, usage, SAVED_OF_USAGE);
    read_process_tree(reader, saved_object(reader, reader->report, "process_tree"));
    read_timeline(reader, saved_object(reader, reader->report, "timeline"));
}

static void read_fate(struct saved_reader *reader, const struct json_value *row,
                      struct lw_process *process)
{
    static const char *const verdicts[] = {[LW_PROCESS_OOM_NO] = "no",
                                           [LW_PROCESS_OOM_PROBABLY] = "probably",
                                           [LW_PROCESS_OOM_YES] = "yes"};
    process->state = SAVED_CHOICE(reader, row, "state", lw_process_states, LW_PROCESS_EXITED);
    bool is_uncounted = saved_is_null_because(row, "oom_killed", LW_NO_OOM_COUNT_REASON);
    process->out_of_memory =
        SAVED_CHOICE(reader, row, "oom_killed", verdicts,
                     is_uncounted ? LW_PROCESS_OOM_UNKNOWN : LW_PROCESS_OOM_UNSEEN);
}

void saved_read_process(struct saved_reader *reader, const struct json_value *row)
{
#define MEMBER(key, field, flags) SAVED_MEMBER(key, lw_process, field, flags)
    static const struct saved_member members[] = {
        MEMBER("pid", pid, SAVED_OR_ZERO),
        MEMBER("processes", members, 0),
        MEMBER("rank", rank, 0),
        MEMBER("command", command, SAVED_DETAIL),
        MEMBER("host", host, 0),
        MEMBER("clock", clock, SAVED_OR_NULL),
        MEMBER("clock_offset_ns", clock_offset.ns, SAVED_SIGNED | SAVED_OR_ZERO),
        MEMBER("exit_status", exit_status, 0),
        MEMBER("signal", signal, SAVED_OR_ZERO),
        MEMBER("threads", threads, 0),
        MEMBER("recording_bytes", recording_bytes, 0),
        MEMBER("wall_ns", wall_ns, 0),
        MEMBER("cpu_ns", cpu_ns, 0),
        MEMBER("peak_rss_bytes", peak_rss, 0),
        MEMBER("scopes_ns", scopes_ns, 0),
        MEMBER("costliest_self_ns", costliest_ns, 0),
        MEMBER("wall_lower_bound", wall_is_lower_bound, 0),
        MEMBER("cpu_lower_bound", cpu_is_lower_bound, 0),
        MEMBER("peak_rss_lower_bound", peak_is_lower_bound, 0),
        MEMBER("costliest", costliest, SAVED_OR_NULL | SAVED_DETAIL)};
#undef MEMBER
    struct lw_process *process =
        SAVED_PUSH(reader, reader->profile->processes, reader->profile->process_count);
    if (!process)
        return;
    SAVED_FILL(reader, row, process, members);
    process->started_ns = saved_start(reader, row);
    read_fate(reader, row, process);
    if (process->rank > INT32_MAX)
        saved_refuse(reader, "rank", "a number from 0 to 2147483647");
    process->members += !process->members;
    process->is_command = !json_is(json_member(row, "is_command"), JSON_FALSE);
    process->clock_offset.is_estimated = json_is_number(json_member(row, "clock_offset_ns"));
}

void saved_read_rank(struct saved_reader *reader, const struct json_value *row)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("rank", lw_rank, rank, SAVED_REQUIRED), SAVED_MEMBER("host", lw_rank, host, 0),
        SAVED_MEMBER("processes", lw_rank, processes, 0),
        SAVED_MEMBER("scopes_ns", lw_rank, scopes_ns, SAVED_OR_ZERO)};
    struct lw_rank *rank = SAVED_PUSH(reader, reader->profile->ranks, reader->profile->rank_count);
    if (rank)
        SAVED_FILL(reader, row, rank, members);
}

void saved_read_fact(struct saved_reader *reader, const struct json_value *row)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("key", lw_fact, key, SAVED_REQUIRED),
        SAVED_MEMBER("value", lw_fact, value, SAVED_DETAIL),
        SAVED_MEMBER("candidate", lw_fact, candidate, SAVED_OR_NULL)};
    struct lw_fact *fact = SAVED_PUSH(reader, reader->profile->facts, reader->profile->fact_count);
    if (!fact)
        return;
    SAVED_FILL(reader, row, fact, members);
    if (lw_is_secret_fact(fact->key, fact->value))
        fact->value = lw_builder_detail(&reader->builder, LW_SECRET_MASK, SIZE_MAX);
}

void saved_read_warning(struct saved_reader *reader, const struct json_value *row)
{
    const char *code = saved_text(reader, row, "code", SAVED_REQUIRED);
    lw_builder_warn(&reader->builder, code, "%s",
                    saved_text(reader, row, "message", SAVED_REQUIRED | SAVED_DETAIL));
}
