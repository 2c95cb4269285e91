/* The call tree, the flat list and the open stacks. */
#include "cli/saved/reader.h"
#include "profile/merge/flat.h"
#include "profile/merge/tree.h"

#include <math.h>
#include <stdlib.h>

#define MEMBER(key, field, flags) SAVED_MEMBER(key, lw_scope, field, flags)

static void read_figures(struct saved_reader *reader, const struct json_value *row,
                         struct lw_scope *scope)
{
    static const struct saved_member members[] = {
        MEMBER("name", name, SAVED_REQUIRED), MEMBER("stretched_ns", stretched_ns, SAVED_OR_ZERO),
        MEMBER("shared_ns", shared_ns, SAVED_OR_ZERO), MEMBER("timer_calls", timer_calls, 0),
        MEMBER("timer_ns", timer_ns, SAVED_OR_ZERO)};
    SAVED_FILL(reader, row, scope, members);
    saved_fill_figures(reader, row, scope, lw_scope_figures);
    if (json_member(row, "device_ns"))
        saved_fill_figures(reader, row, scope, lw_launch_figures);
    if (!scope->open && isnan(scope->open_ns))
        scope->open_ns = 0;
    if (lw_scope_is_adjusted(scope)) {
        scope->time.total += scope->shared_ns;
        scope->time.total -= fmin(scope->stretched_ns, scope->time.total);
        scope->time.estimated = saved_flag(reader, row, "sampled");
    }
    saved_read_distribution(reader, row, &saved_of_scope, &scope->time);
}

static void read_over_ranks(struct saved_reader *reader, const struct json_value *over,
                            size_t scope)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("ranks", lw_over_ranks, count, 0),
        SAVED_MEMBER("min_ns", lw_over_ranks, min_ns, SAVED_OR_ZERO),
        SAVED_MEMBER("mean_ns", lw_over_ranks, mean_ns, SAVED_OR_ZERO),
        SAVED_MEMBER("max_ns", lw_over_ranks, max_ns, SAVED_OR_ZERO),
        SAVED_MEMBER("slowest_rank", lw_over_ranks, slowest, SAVED_OR_ZERO)};
    struct lapwing_profile *profile = reader->profile;
    SAVED_FILL(reader, over, &profile->scopes[scope].ranks, members);
    const struct json_value *each = saved_array(reader, over, "each_ns");
    size_t count = json_length(each);
    struct saved_rank_times *times =
        count ? SAVED_PUSH(reader, reader->rank_times, reader->rank_times_count) : NULL;
    if (!times)
        return;
    *times = (struct saved_rank_times){scope, reader->rank_store_count, count};
    for (size_t i = 0; i < count; i++) {
        double *ns = SAVED_PUSH(reader, profile->rank_store, reader->rank_store_count);
        if (ns)
            *ns = saved_number_of(reader, json_item(each, i), "each_ns", SAVED_REQUIRED);
    }
}

void saved_read_scope(struct saved_reader *reader, const struct json_value *row)
{
    struct lapwing_profile *profile = reader->profile;
    size_t index = profile->scope_count;
    struct lw_scope *scope = SAVED_PUSH(reader, profile->scopes, profile->scope_count);
    if (!scope)
        return;
    read_figures(reader, row, scope);
    scope->step = saved_text(reader, row, "step", SAVED_OR_NULL);
    scope->threads = (uint32_t)saved_count(reader, row, "threads");
    scope->parent = saved_index(reader, row, "parent", index, "the index of an earlier scope");
    scope->depth = scope->parent == LW_NO_INDEX ? 0 : profile->scopes[scope->parent].depth + 1;
    if (reader->is_in_side)
        return;
    saved_read_calls(reader, row, &scope->calls);
    scope->repeats = saved_read_repeats(reader, row, SAVED_OF_SCOPES);
    const struct json_value *over = saved_object(reader, row, "over_ranks");
    if (over)
        read_over_ranks(reader, over, index);
}

void saved_read_flat(struct saved_reader *reader, const struct json_value *row)
{
    struct lw_scope *scope = SAVED_PUSH(reader, reader->profile->flat, reader->profile->flat_count);
    if (!scope)
        return;
    read_figures(reader, row, scope);
    scope->candidate = saved_text(reader, row, "candidate", SAVED_OR_NULL);
    scope->parent = LW_NO_INDEX;
}

/* One whose scope a filter hid is left out. */
void saved_read_open_stack(struct saved_reader *reader, const struct json_value *row)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("thread_id", lw_open_stack, thread_id, SAVED_OR_ZERO),
        SAVED_MEMBER("thread_name", lw_open_stack, thread_name, 0),
        SAVED_MEMBER("elapsed_ns", lw_open_stack, elapsed_ns, 0),
        SAVED_MEMBER("quiet_ns", lw_open_stack, quiet_ns, 0)};
    struct lapwing_profile *profile = reader->profile;
    struct lw_open_stack stack = {
        .scope = saved_index(reader, row, "scope", profile->scope_count, "the index of a scope"),
        .process =
            saved_index(reader, row, "process", profile->process_count, "the index of a process")};
    SAVED_FILL(reader, row, &stack, members);
    if (stack.scope == LW_NO_INDEX || stack.process == LW_NO_INDEX ||
        (!profile->scopes[stack.scope].open && !profile->scopes[stack.scope].time.count))
        return;
    struct lw_open_stack *kept =
        SAVED_PUSH(reader, profile->open_stacks, profile->open_stack_count);
    if (kept)
        *kept = stack;
}

static void settle_names(struct saved_reader *reader, struct lw_scope *scopes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        saved_settle_name(reader, &scopes[i].name);
        saved_settle_name(reader, &scopes[i].step);
        saved_settle_name(reader, &scopes[i].candidate);
    }
}

static void link_rank_times(struct saved_reader *reader)
{
    struct lapwing_profile *profile = reader->profile;
    for (size_t i = 0; i < reader->rank_times_count; i++) {
        const struct saved_rank_times *times = &reader->rank_times[i];
        if (times->count != profile->rank_count)
            saved_refuse(reader, "each_ns", "as long as the report's \"ranks\"");
        profile->scopes[times->scope].ranks.each_ns = &profile->rank_store[times->first];
    }
}

static void count_running(struct lapwing_profile *profile)
{
    for (size_t i = 0; i < profile->open_stack_count; i++) {
        const struct lw_open_stack *stack = &profile->open_stacks[i];
        profile->scopes[stack->scope].running +=
            profile->processes[stack->process].state == LW_PROCESS_RUNNING;
    }
    for (size_t i = profile->scope_count; i-- > 0;)
        if (profile->scopes[i].parent != LW_NO_INDEX)
            profile->scopes[profile->scopes[i].parent].running += profile->scopes[i].running;
}

/* An earlier release's report has no `calls`. */
static void infer_calls(struct lapwing_profile *profile, struct lw_scope *scope, bool is_leaf,
                        double children_ns)
{
    double total = lw_scope_total_ns(scope) + (scope->open_ns > 0 ? scope->open_ns : 0);
    scope->calls = (struct lw_calls){.count = (double)scope->time.count + (double)scope->open,
                                     .total = total,
                                     .self = scope->open ? fmax(scope->self_ns, total - children_ns)
                                                         : scope->self_ns,
                                     .p99 = NAN};
    for (size_t i = 0; is_leaf && i < scope->repeats.count; i++) {
        struct lw_repeat *own =
            profile->repeat_store + (scope->repeats.list - profile->repeat_store);
        if (isnan(own[i].calls.total))
            own[i].calls.total = own[i].calls.self;
    }
}

/* Backwards, so that a scope's children come before it. */
static void infer_from_children(struct saved_reader *reader)
{
    struct lapwing_profile *profile = reader->profile;
    struct {
        double ns;
        bool exist;
    } *children = saved_allocate(reader, profile->scope_count, sizeof *children);
    for (size_t i = profile->scope_count; children && i-- > 0;) {
        struct lw_scope *scope = &profile->scopes[i];
        if (isnan(scope->time.total))
            scope->time.total = scope->self_ns + children[i].ns;
        if (scope->calls.count == 0 && (scope->time.count || scope->open))
            infer_calls(profile, scope, !children[i].exist, children[i].ns);
        if (scope->parent == LW_NO_INDEX)
            continue;
        children[scope->parent].ns += lw_scope_total_ns(scope) + fmax(scope->open_ns, 0);
        children[scope->parent].exist = true;
    }
    free(children);
}

static bool is_depth_first(const struct lapwing_profile *profile)
{
    const struct lw_scope *scopes = profile->scopes;
    for (uint32_t i = 1; i < profile->scope_count; i++) {
        uint32_t above = i - 1;
        while (above != scopes[i].parent && above != LW_NO_INDEX)
            above = scopes[above].parent;
        if (above != scopes[i].parent)
            return false;
    }
    return true;
}

static double count_calls(const struct lw_scope *scopes, size_t count)
{
    double calls = 0;
    for (size_t i = 0; i < count; i++)
        calls += (double)scopes[i].time.count + (double)scopes[i].open;
    return calls;
}

static bool is_by_self_time(const struct lapwing_profile *profile)
{
    for (size_t i = 1; i < profile->flat_count; i++)
        if (profile->flat[i].self_ns > profile->flat[i - 1].self_ns)
            return false;
    return true;
}

static void remake_flat(struct saved_reader *reader)
{
    struct lapwing_profile *profile = reader->profile;
    for (size_t i = 0; i < profile->flat_count; i++)
        lw_distribution_free(&profile->flat[i].time.distribution);
    profile->flat_count = 0;
    lw_finish_flat(&reader->builder);
}

bool saved_finish_scopes(struct saved_reader *reader)
{
    struct lapwing_profile *profile = reader->profile;
    settle_names(reader, profile->scopes, profile->scope_count);
    settle_names(reader, profile->flat, profile->flat_count);
    if (!reader->is_in_side)
        link_rank_times(reader);
    count_running(profile);
    infer_from_children(reader);
    if (!is_depth_first(profile))
        lw_order_tree(&reader->builder);
    double in_tree = count_calls(profile->scopes, profile->scope_count);
    double by_name = count_calls(profile->flat, profile->flat_count);
    /* --view flat filters and sorts the flat list instead of the tree. */
    if (!reader->builder.out_of_memory &&
        (by_name < in_tree || (by_name == in_tree && !is_by_self_time(profile))))
        remake_flat(reader);
    return in_tree >= by_name;
}
