#include "profile/merge/functions.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

#define Z_95 1.96

struct amount {
    uint64_t samples;
    double cpu_ns, blocked_ns, idle_ns;
};

/* Parallel to the frames. Links are indexes plus one. */
struct subtree {
    struct amount own, all;
    uint32_t callee, sibling;
};

/* The frames of one function that have the same file and line. */
struct line {
    uint32_t frame;
    struct amount own, all;
};

/* Parallel to the functions. */
struct use {
    uint32_t times_on_stack, position;
    const struct line *best;
};

static void add(struct amount *to, struct amount more)
{
    to->samples += more.samples;
    to->cpu_ns += more.cpu_ns;
    to->blocked_ns += more.blocked_ns;
    to->idle_ns += more.idle_ns;
}

static struct amount amount_of(const struct lw_stack *stack)
{
    if (stack->activity == LW_RUNNING)
        return (struct amount){.samples = stack->samples, .cpu_ns = stack->ns};
    return (struct amount){.blocked_ns = stack->ns, .idle_ns = stack->is_idle ? stack->ns : 0};
}

static void add_up_subtrees(const struct lw_stacks *stacks, struct subtree *subtrees)
{
    for (size_t i = 0; i < stacks->count; i++)
        add(&subtrees[stacks->list[i].frame].own, amount_of(&stacks->list[i]));
    for (uint32_t i = (uint32_t)stacks->frame_count; i-- > 0;) {
        add(&subtrees[i].all, subtrees[i].own);
        if (stacks->frames[i].caller == LW_NO_INDEX)
            continue;
        struct subtree *caller = &subtrees[stacks->frames[i].caller];
        add(&caller->all, subtrees[i].all);
        subtrees[i].sibling = caller->callee;
        caller->callee = i + 1;
    }
}

static void enter(struct lw_function *function, const struct subtree *subtree, struct use *use)
{
    function->self_samples += subtree->own.samples;
    function->self_cpu_ns += subtree->own.cpu_ns;
    function->self_blocked_ns += subtree->own.blocked_ns;
    if (use->times_on_stack++)
        return;
    function->total_samples += subtree->all.samples;
    function->total_cpu_ns += subtree->all.cpu_ns;
    function->total_blocked_ns += subtree->all.blocked_ns;
    function->total_idle_ns += subtree->all.idle_ns;
}

/* Depth first, from an outermost frame. */
static void walk(struct lw_stacks *stacks, const struct subtree *subtrees, struct use *uses,
                 uint32_t at)
{
    const struct lw_frame *frames = stacks->frames;
    while (at != LW_NO_INDEX) {
        enter(&stacks->functions[frames[at].function], &subtrees[at], &uses[frames[at].function]);
        uint32_t next = subtrees[at].callee;
        for (; !next && at != LW_NO_INDEX; at = frames[at].caller) {
            uses[frames[at].function].times_on_stack--;
            next = subtrees[at].sibling;
        }
        at = next - 1;
    }
}

static bool is_costlier(const struct line *one, const struct line *other)
{
    if (one->own.cpu_ns != other->own.cpu_ns)
        return one->own.cpu_ns > other->own.cpu_ns;
    return one->all.cpu_ns + one->all.blocked_ns > other->all.cpu_ns + other->all.blocked_ns;
}

static bool choose_lines(struct lw_stacks *stacks, const struct subtree *subtrees, struct use *uses)
{
    struct line *lines = calloc(stacks->frame_count, sizeof *lines);
    struct lw_index by_place = {0};
    uint32_t at = lines ? 0 : LW_NO_INDEX;
    for (uint32_t i = 0; i < stacks->frame_count && at != LW_NO_INDEX; i++) {
        const struct lw_frame *frame = &stacks->frames[i];
        if (!frame->line)
            continue;
        const uint32_t key[] = {frame->function, lw_strings_id(frame->file), frame->line};
        at = lw_index_get_or_put(&by_place, lw_hash_bytes(key, sizeof key, 0), by_place.count);
        if (at == LW_NO_INDEX)
            break;
        lines[at].frame = i;
        add(&lines[at].own, subtrees[i].own);
        add(&lines[at].all, subtrees[i].all);
        struct use *use = &uses[frame->function];
        if (!use->best || is_costlier(&lines[at], use->best)) {
            use->best = &lines[at];
            stacks->functions[frame->function].file = frame->file;
            stacks->functions[frame->function].line = frame->line;
        }
    }
    lw_index_free(&by_place);
    free(lines);
    return at != LW_NO_INDEX;
}

/* Samples of unequal weight tell only as much as fewer equal ones do. */
static double effective_samples(const struct lw_stacks *stacks)
{
    double squares = 0;
    for (size_t i = 0; i < stacks->count; i++) {
        const struct lw_stack *stack = &stacks->list[i];
        if (stack->activity == LW_RUNNING)
            squares += stack->ns * stack->ns / fmax((double)stack->samples, 1);
    }
    return squares > 0 ? stacks->all.cpu_ns * stacks->all.cpu_ns / squares : 0;
}

/* Half of Wilson's interval, which does not vanish at a share of 0 or 1. */
static double error_ns(double part_ns, double whole_ns, double samples)
{
    if (!(samples > 0))
        return 0;
    double share = fmin(part_ns / whole_ns, 1), square = Z_95 * Z_95;
    return whole_ns * Z_95 * sqrt(samples * share * (1 - share) + square / 4) / (samples + square);
}

struct sorted_function {
    const struct lw_function *function;
};

static int compare_functions(const void *left, const void *right)
{
    const struct lw_function *a = ((const struct sorted_function *)left)->function,
                             *b = ((const struct sorted_function *)right)->function;
    if (a->self_cpu_ns != b->self_cpu_ns)
        return a->self_cpu_ns > b->self_cpu_ns ? -1 : 1;
    if (a->total_cpu_ns != b->total_cpu_ns)
        return a->total_cpu_ns > b->total_cpu_ns ? -1 : 1;
    if (a->total_blocked_ns != b->total_blocked_ns)
        return a->total_blocked_ns > b->total_blocked_ns ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : (a > b) - (a < b);
}

static bool order_functions(struct lw_stacks *stacks, struct use *uses)
{
    size_t count = stacks->function_count;
    struct sorted_function *order = calloc(count + 1, sizeof *order);
    struct lw_function *ordered = order ? calloc(count + 1, sizeof *ordered) : NULL;
    if (ordered) {
        for (size_t i = 0; i < count; i++)
            order[i].function = &stacks->functions[i];
        qsort(order, count, sizeof *order, compare_functions);
        for (uint32_t i = 0; i < count; i++) {
            ordered[i] = *order[i].function;
            uses[order[i].function - stacks->functions].position = i;
        }
        for (size_t i = 0; i < stacks->frame_count; i++)
            stacks->frames[i].function = uses[stacks->frames[i].function].position;
        free(stacks->functions);
        stacks->functions = ordered;
    }
    free(order);
    return ordered != NULL;
}

static bool finish(struct lw_stacks *stacks, struct subtree *subtrees, struct use *uses)
{
    add_up_subtrees(stacks, subtrees);
    for (uint32_t i = 0; i < stacks->frame_count; i++)
        if (stacks->frames[i].caller == LW_NO_INDEX)
            walk(stacks, subtrees, uses, i);
    double samples = effective_samples(stacks), whole_ns = stacks->all.cpu_ns;
    for (size_t i = 0; i < stacks->function_count; i++) {
        struct lw_function *function = &stacks->functions[i];
        function->self_cpu_error_ns = error_ns(function->self_cpu_ns, whole_ns, samples);
        function->total_cpu_error_ns = error_ns(function->total_cpu_ns, whole_ns, samples);
    }
    return choose_lines(stacks, subtrees, uses) && order_functions(stacks, uses);
}

void lw_finish_functions(struct lw_builder *builder)
{
    struct lw_stacks *stacks = &builder->profile->stacks;
    if (!stacks->frame_count)
        return;
    struct subtree *subtrees = calloc(stacks->frame_count, sizeof *subtrees);
    struct use *uses = calloc(stacks->function_count, sizeof *uses);
    builder->out_of_memory |= !subtrees || !uses || !finish(stacks, subtrees, uses);
    free(subtrees);
    free(uses);
}
