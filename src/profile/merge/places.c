#include "profile/merge/places.h"

#include "base/hash.h"
#include "profile/merge/own_code.h"

#include <stdlib.h>

struct summing {
    struct lw_builder *builder;
    struct lw_stacks *stacks;
    const struct lw_own_frame *own_frames;
    struct lw_index waits, waiters, scope_functions;
    struct lw_index sums_by_key;
    double *sums;
    size_t sum_count;
    double *hottest_ns; /* Parallel to the threads. */
};

static struct lw_place place_of(const struct lw_frame *frame)
{
    return (struct lw_place){frame->function, frame->line, frame->file};
}

static uint64_t key_of(struct lw_place place, uint64_t seed)
{
    const uint32_t key[] = {place.function, place.line, lw_strings_id(place.file)};
    return lw_hash_bytes(key, sizeof key, seed);
}

/* Returns the key's sum so far. */
static double add_to_sum(struct summing *summing, uint64_t key, double ns)
{
    struct lw_keyed_array sums = {.index = &summing->sums_by_key,
                                  .count = &summing->sum_count,
                                  .array = (void *)&summing->sums,
                                  .item_bytes = sizeof *summing->sums};
    bool is_new;
    uint32_t at = lw_builder_place(summing->builder, sums, key, &is_new);
    return at == LW_NO_INDEX ? 0 : (summing->sums[at] += ns);
}

static void add_running(struct summing *summing, const struct lw_stack *stack)
{
    struct lw_stacks *stacks = summing->stacks;
    uint32_t leaf = stacks->frames[stack->frame].function;
    double ns = add_to_sum(summing, (uint64_t)stack->thread << 32 | leaf, stack->ns);
    if (ns > summing->hottest_ns[stack->thread]) {
        summing->hottest_ns[stack->thread] = ns;
        stacks->threads[stack->thread].hottest = leaf;
    }
    struct lw_place origin = place_of(&stacks->frames[summing->own_frames[stack->frame].own]);
    struct lw_function *function = &stacks->functions[leaf];
    ns = origin.function == leaf ? 0 : add_to_sum(summing, key_of(origin, leaf), stack->ns);
    if (ns > function->origin_cpu_ns) {
        function->origin = origin;
        function->origin_cpu_ns = ns;
    }
}

static void add_wait(struct summing *summing, const struct lw_stack *stack)
{
    struct lw_stacks *stacks = summing->stacks;
    struct lw_own_frame frames = summing->own_frames[stack->frame];
    struct lw_wait found = {.place = place_of(&stacks->frames[frames.own]),
                            .called = frames.called == LW_NO_INDEX
                                          ? LW_NO_INDEX
                                          : stacks->frames[frames.called].function,
                            .activity = stack->activity,
                            .is_idle = stack->is_idle};
    struct lw_keyed_array waits = {.index = &summing->waits,
                                   .count = &stacks->wait_count,
                                   .array = (void *)&stacks->waits,
                                   .item_bytes = sizeof *stacks->waits};
    uint64_t seed = lw_hash_mix((uint64_t)found.called << 32 | found.activity << 1 | found.is_idle);
    bool is_new;
    uint32_t at = lw_builder_place(summing->builder, waits, key_of(found.place, seed), &is_new);
    if (at == LW_NO_INDEX)
        return;
    if (is_new)
        stacks->waits[at] = found;
    stacks->waits[at].ns += stack->ns;
    size_t known = summing->waiters.count;
    summing->builder->out_of_memory |=
        lw_index_get_or_put(&summing->waiters, (uint64_t)at << 32 | stack->thread, 0) ==
        LW_NO_INDEX;
    if (summing->waiters.count > known)
        stacks->waits[at].threads += stacks->threads[stack->thread].members;
}

static enum lw_side side_of(const struct lw_builder *builder, const struct lw_stack *stack)
{
    unsigned sides = builder->scope_notes[stack->scope].sides;
    if (sides != (1U << LW_MAIN | 1U << LW_WORKERS))
        return sides == 1U << LW_WORKERS ? LW_WORKERS : LW_MAIN;
    const struct lw_sampled_thread *thread = &builder->profile->stacks.threads[stack->thread];
    uint32_t process = lw_index_get(&builder->stacks.processes, (uint64_t)thread->pid);
    bool is_worker = process != LW_NO_INDEX && builder->process_notes[process].is_worker;
    return thread->is_main && !is_worker ? LW_MAIN : LW_WORKERS;
}

static void add_to_scope(struct summing *summing, const struct lw_stack *stack)
{
    struct lw_stacks *stacks = summing->stacks;
    uint32_t frame =
        stack->activity == LW_RUNNING ? stack->frame : summing->own_frames[stack->frame].own;
    struct lw_scope_function found = {stack->scope, stacks->frames[frame].function,
                                      side_of(summing->builder, stack), stack->activity, 0};
    struct lw_keyed_array parts = {.index = &summing->scope_functions,
                                   .count = &stacks->scope_function_count,
                                   .array = (void *)&stacks->scope_functions,
                                   .item_bytes = sizeof *stacks->scope_functions};
    const uint32_t key[] = {found.scope, found.function, found.side, found.activity};
    bool is_new;
    uint32_t at =
        lw_builder_place(summing->builder, parts, lw_hash_bytes(key, sizeof key, 0), &is_new);
    if (is_new)
        stacks->scope_functions[at] = found;
    if (at != LW_NO_INDEX)
        stacks->scope_functions[at].ns += stack->ns;
}

static int compare_indexes(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int compare_waits(const void *left, const void *right)
{
    const struct lw_wait *a = left, *b = right;
    if (a->is_idle != b->is_idle)
        return a->is_idle ? 1 : -1;
    if (a->ns != b->ns)
        return a->ns > b->ns ? -1 : 1;
    int order = compare_indexes(a->place.function, b->place.function);
    return order ? order : compare_indexes(a->place.line, b->place.line);
}

static int compare_scope_functions(const void *left, const void *right)
{
    const struct lw_scope_function *a = left, *b = right;
    if (a->scope != b->scope || a->side != b->side)
        return a->scope != b->scope ? compare_indexes(a->scope, b->scope)
                                    : compare_indexes(a->side, b->side);
    if (a->ns != b->ns)
        return a->ns > b->ns ? -1 : 1;
    int order = compare_indexes(a->function, b->function);
    return order ? order : compare_indexes(a->activity, b->activity);
}

void lw_order_scope_functions(struct lw_stacks *stacks)
{
    struct lw_scope_function *list = stacks->scope_functions;
    size_t count = stacks->scope_function_count, kept = 0;
    if (count)
        qsort(list, count, sizeof *list, compare_scope_functions);
    for (size_t i = 0; i < count && list[i].scope != LW_NO_INDEX; i++) {
        const struct lw_scope_function *earlier =
            kept < LW_MOST_SCOPE_FUNCTIONS ? NULL : &list[kept - LW_MOST_SCOPE_FUNCTIONS];
        if (!earlier || earlier->scope != list[i].scope || earlier->side != list[i].side)
            list[kept++] = list[i];
    }
    stacks->scope_function_count = kept;
}

void lw_finish_places(struct lw_builder *builder)
{
    struct lw_stacks *stacks = &builder->profile->stacks;
    if (!stacks->count)
        return;
    struct lw_own_frame *own_frames = lw_find_own_frames(stacks);
    struct summing summing = {.builder = builder,
                              .stacks = stacks,
                              .own_frames = own_frames,
                              .hottest_ns = calloc(stacks->thread_count, sizeof(double))};
    builder->out_of_memory |= !own_frames || !summing.hottest_ns;
    for (size_t i = 0; own_frames && summing.hottest_ns && i < stacks->count; i++) {
        const struct lw_stack *stack = &stacks->list[i];
        (stack->activity == LW_RUNNING ? add_running : add_wait)(&summing, stack);
        if (stack->scope != LW_NO_INDEX)
            add_to_scope(&summing, stack);
    }
    if (stacks->wait_count)
        qsort(stacks->waits, stacks->wait_count, sizeof *stacks->waits, compare_waits);
    lw_index_free(&summing.waits);
    lw_index_free(&summing.waiters);
    lw_index_free(&summing.scope_functions);
    lw_index_free(&summing.sums_by_key);
    free(summing.sums);
    free(summing.hottest_ns);
    free(own_frames);
}
