/* The JSON report's `sampling` and `functions`. */
#include "render/data/json.h"

#define NOT_FINITE "the sum is not finite"

/* An index into `functions`, and for a reader's ease that function's name. */
static void put_function(struct object *object, const struct lw_stacks *stacks, uint32_t function)
{
    lw_json_unsigned(member(object, "function"), function);
    lw_json_string(member(object, "name"), stacks->functions[function].name);
}

static void put_function_or_null(struct object *parent, const char *key,
                                 const struct lw_stacks *stacks, uint32_t function)
{
    if (function == LW_NO_INDEX) {
        lw_json_null(member(parent, key));
        return;
    }
    struct object object;
    begin_object(&object, member(parent, key));
    put_function(&object, stacks, function);
    end_object(&object);
}

static void put_place(struct object *object, const struct lw_stacks *stacks, struct lw_place place)
{
    struct lw_fields fields = {0};
    put_function(object, stacks, place.function);
    lw_fields_of_line(&fields, place.file, place.line);
    put_fields(object, &fields);
}

static void fill_function(struct object *object, const struct lw_json_report *report, size_t index)
{
    const struct lw_function *function = &report->profile->stacks.functions[index];
    struct lw_fields fields = {0};
    lw_fields_of_function(&fields, function);
    put_fields(object, &fields);
    if (function->origin.function == LW_NO_INDEX) {
        lw_json_null(member(object, "origin"));
        return;
    }
    struct object origin;
    begin_object(&origin, member(object, "origin"));
    put_place(&origin, &report->profile->stacks, function->origin);
    put_rounded(&origin, "cpu_ns", function->origin_cpu_ns, NOT_FINITE);
    end_object(&origin);
}

static void fill_command(struct object *object, const struct lw_json_report *report, size_t index)
{
    struct lw_fields fields = {0};
    lw_fields_of_sampling(&fields, &report->profile->stacks.samplings[index]);
    put_fields(object, &fields);
}

static void fill_thread(struct object *object, const struct lw_json_report *report, size_t index)
{
    const struct lw_sampled_thread *thread = &report->profile->stacks.threads[index];
    lw_json_unsigned(member(object, "command"), thread->sampling);
    lw_json_signed(member(object, "pid"), thread->pid);
    lw_json_signed(member(object, "thread_id"), thread->id);
    put_if(object, "rank", thread->rank >= 0, thread->rank);
    lw_json_string(member(object, "program"), thread->program);
    lw_json_string(member(object, "name"), thread->name);
    lw_json_bool(member(object, "main"), thread->is_main);
    lw_json_unsigned(member(object, "members"), thread->members);
    put_rounded(object, "cpu_ns", thread->ns[LW_RUNNING], NOT_FINITE);
    struct object blocked;
    begin_object(&blocked, member(object, "blocked_ns"));
    for (size_t kind = LW_RUNNING + 1; kind < LW_ACTIVITIES; kind++)
        put_rounded(&blocked, lw_activities[kind], thread->ns[kind], NOT_FINITE);
    end_object(&blocked);
    put_rounded(object, "idle_ns", thread->idle_ns, NOT_FINITE);
    put_rounded(object, "queued_ns", thread->queued_ns, NOT_FINITE);
    put_function_or_null(object, "hottest", &report->profile->stacks, thread->hottest);
}

static void fill_wait(struct object *object, const struct lw_json_report *report, size_t index)
{
    const struct lw_stacks *stacks = &report->profile->stacks;
    const struct lw_wait *wait = &stacks->waits[index];
    put_place(object, stacks, wait->place);
    put_function_or_null(object, "called", stacks, wait->called);
    lw_json_string(member(object, "activity"), lw_activities[wait->activity]);
    lw_json_bool(member(object, "idle"), wait->is_idle);
    lw_json_unsigned(member(object, "threads"), wait->threads);
    put_rounded(object, "blocked_ns", wait->ns, NOT_FINITE);
}

static void fill_scope_function(struct object *object, const struct lw_json_report *report,
                                size_t index)
{
    const struct lw_stacks *stacks = &report->profile->stacks;
    const struct lw_scope_function *part = &stacks->scope_functions[index];
    lw_json_put_scope_link(object, report, part->scope);
    lw_json_bool(member(object, "workers"), part->side == LW_WORKERS);
    put_function(object, stacks, part->function);
    lw_json_string(member(object, "activity"), lw_activities[part->activity]);
    put_rounded(object, "self_ns", part->ns, NOT_FINITE);
}

/* The last three lists refer to the functions, so they are left out with those. */
static void put_sampling(struct object *top, const struct lw_json_report *report)
{
    const struct lw_stacks *stacks = &report->profile->stacks;
    bool has_functions = stacks->function_count > 0;
    struct lw_fields fields = {0};
    lw_fields_of_sampling(&fields, &stacks->all);
    struct object object;
    begin_object(&object, member(top, "sampling"));
    put_fields(&object, &fields);
    lw_json_put_list(&object, "commands", report, stacks->sampling_count, fill_command);
    lw_json_put_list(&object, "threads", report, has_functions ? stacks->thread_count : 0,
                     fill_thread);
    lw_json_put_list(&object, "waits", report, has_functions ? stacks->wait_count : 0, fill_wait);
    lw_json_put_list(&object, "scope_functions", report,
                     has_functions ? stacks->scope_function_count : 0, fill_scope_function);
    end_object(&object);
}

void lw_json_put_stacks(struct object *top, const struct lw_json_report *report)
{
    if (report->profile->stacks.sampling_count)
        put_sampling(top, report);
    else
        lw_json_null(member(top, "sampling"));
    lw_json_put_list(top, "functions", report, report->profile->stacks.function_count,
                     fill_function);
}
