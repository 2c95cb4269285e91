#include "profile/merge/functions.h"

#include <stdlib.h>
#include <string.h>

/* A frame with all its callees. Links are indexes plus one. */
struct subtree {
    uint64_t stacks;
    double cpu_ns, blocked_ns;
    uint32_t callee, sibling;
};

/* By the id of a name. */
struct name_use {
    uint32_t function_plus_one, times_on_stack;
};

static void add_up_subtrees(const struct lapwing_profile *profile, struct subtree *subtrees)
{
    for (uint32_t i = (uint32_t)profile->frame_count; i-- > 0;) {
        const struct lw_frame *frame = &profile->frames[i];
        struct subtree *own = &subtrees[i];
        own->stacks += frame->stacks;
        own->cpu_ns += frame->cpu_ns;
        own->blocked_ns += frame->blocked_ns;
        if (frame->caller == LW_NO_INDEX)
            continue;
        struct subtree *caller = &subtrees[frame->caller];
        caller->stacks += own->stacks;
        caller->cpu_ns += own->cpu_ns;
        caller->blocked_ns += own->blocked_ns;
        own->sibling = caller->callee;
        caller->callee = i + 1;
    }
}

static void enter(struct lw_builder *builder, const struct lw_frame *frame,
                  const struct subtree *subtree, struct name_use *use)
{
    struct lapwing_profile *profile = builder->profile;
    if (!use->function_plus_one) {
        if (!LW_BUILDER_PUSH(builder, profile->functions, profile->function_count))
            return;
        use->function_plus_one = (uint32_t)profile->function_count;
    }
    struct lw_function *function = &profile->functions[use->function_plus_one - 1];
    function->name = frame->name;
    function->self_cpu_ns += frame->cpu_ns;
    function->self_blocked_ns += frame->blocked_ns;
    if (use->times_on_stack++)
        return;
    function->stacks += subtree->stacks;
    function->total_cpu_ns += subtree->cpu_ns;
    function->total_blocked_ns += subtree->blocked_ns;
}

/* Depth first, from an outermost frame. */
static void walk(struct lw_builder *builder, const struct subtree *subtrees, struct name_use *uses,
                 uint32_t at)
{
    const struct lw_frame *frames = builder->profile->frames;
    while (at != LW_NO_INDEX) {
        enter(builder, &frames[at], &subtrees[at], &uses[lw_strings_id(frames[at].name)]);
        uint32_t next = subtrees[at].callee;
        for (; !next && at != LW_NO_INDEX; at = frames[at].caller) {
            uses[lw_strings_id(frames[at].name)].times_on_stack--;
            next = subtrees[at].sibling;
        }
        at = next - 1;
    }
}

static int compare_functions(const void *left, const void *right)
{
    const struct lw_function *a = left, *b = right;
    if (a->self_cpu_ns != b->self_cpu_ns)
        return a->self_cpu_ns > b->self_cpu_ns ? -1 : 1;
    if (a->self_blocked_ns != b->self_blocked_ns)
        return a->self_blocked_ns > b->self_blocked_ns ? -1 : 1;
    return strcmp(a->name, b->name);
}

void lw_finish_functions(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    if (!profile->frame_count)
        return;
    struct subtree *subtrees = calloc(profile->frame_count, sizeof *subtrees);
    struct name_use *uses = calloc(profile->strings->count, sizeof *uses);
    builder->out_of_memory |= !subtrees || !uses;
    if (subtrees && uses) {
        add_up_subtrees(profile, subtrees);
        for (uint32_t i = 0; i < profile->frame_count; i++)
            if (profile->frames[i].caller == LW_NO_INDEX)
                walk(builder, subtrees, uses, i);
    }
    if (profile->function_count)
        qsort(profile->functions, profile->function_count, sizeof *profile->functions,
              compare_functions);
    free(subtrees);
    free(uses);
}
