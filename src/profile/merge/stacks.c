#include "profile/merge/stacks.h"

#include "profile/merge/idle.h"

#include <stdlib.h>

enum {
    IS_CUT = 1,
    IS_GUESSED = 2
};

static void resolve(const struct lw_builder *builder, uint32_t *scope)
{
    if (*scope != LW_NO_INDEX)
        *scope = builder->stacks.scopes[*scope];
}

/* A launcher around a whole job has no rank to give. */
static void find_rank(const struct lw_builder *builder, int64_t pid, int64_t *rank)
{
    uint32_t at = lw_index_get(&builder->stacks.processes, (uint64_t)pid);
    if (*rank < 0 && at != LW_NO_INDEX)
        *rank = builder->profile->processes[at].rank;
}

static void link_to_other_files(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    struct lw_stacks *stacks = &profile->stacks;
    for (size_t i = 0; i < profile->process_count; i++)
        builder->out_of_memory |=
            lw_index_get_or_put(&builder->stacks.processes, (uint64_t)profile->processes[i].pid,
                                i) == LW_NO_INDEX;
    for (size_t i = 0; i < stacks->count; i++)
        resolve(builder, &stacks->list[i].scope);
    for (size_t i = 0; i < stacks->thread_count; i++)
        find_rank(builder, stacks->threads[i].pid, &stacks->threads[i].rank);
    for (size_t i = 0; i < stacks->present_count; i++) {
        resolve(builder, &stacks->presents[i].scope);
        find_rank(builder, stacks->presents[i].pid, &stacks->presents[i].rank);
    }
}

static void add_up(struct lw_stacks *stacks, uint8_t *marks)
{
    for (size_t i = 0; i < stacks->frame_count; i++) {
        const struct lw_frame *frame = &stacks->frames[i];
        marks[i] = (frame->caller == LW_NO_INDEX ? 0 : marks[frame->caller]) |
                   (stacks->functions[frame->function].kind == LW_FUNCTION_CUT ? IS_CUT : 0) |
                   (frame->is_guessed ? IS_GUESSED : 0);
    }
    for (size_t i = 0; i < stacks->count; i++) {
        const struct lw_stack *stack = &stacks->list[i];
        struct lw_sampled_thread *thread = &stacks->threads[stack->thread];
        struct lw_sampling *sampling = &stacks->samplings[thread->sampling];
        thread->ns[stack->activity] += stack->ns;
        if (stack->activity == LW_RUNNING) {
            sampling->samples += stack->samples;
            sampling->cpu_ns += stack->ns;
            sampling->cut_ns += marks[stack->frame] & IS_CUT ? stack->ns : 0;
            sampling->guessed_ns += marks[stack->frame] & IS_GUESSED ? stack->ns : 0;
        } else {
            sampling->blocked_ns += stack->ns;
            sampling->idle_ns += stack->is_idle ? stack->ns : 0;
            thread->idle_ns += stack->is_idle ? stack->ns : 0;
        }
    }
}

static double command_cpu_ns(const struct lw_builder *builder, size_t sampling)
{
    uint32_t at =
        lw_index_get(&builder->processes, builder->stacks.samplings[sampling].process_key);
    const struct lw_command_totals *totals =
        at == LW_NO_INDEX ? NULL : &builder->process_notes[at].command;
    return totals && totals->wall_ns > 0 ? (double)totals->user_ns + (double)totals->system_ns
                                         : NAN;
}

struct start {
    int64_t wall_ns;
    uint32_t index;
    struct lw_sampling sampling;
};

static int compare_starts(const void *left, const void *right)
{
    const struct start *a = left, *b = right;
    if (a->wall_ns != b->wall_ns)
        return a->wall_ns < b->wall_ns ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static void order_samplings(struct lw_builder *builder, struct start *starts, uint32_t *positions)
{
    struct lw_stacks *stacks = &builder->profile->stacks;
    for (uint32_t i = 0; i < stacks->sampling_count; i++)
        starts[i] =
            (struct start){builder->stacks.samplings[i].started_wall_ns, i, stacks->samplings[i]};
    qsort(starts, stacks->sampling_count, sizeof *starts, compare_starts);
    for (uint32_t i = 0; i < stacks->sampling_count; i++) {
        stacks->samplings[i] = starts[i].sampling;
        positions[starts[i].index] = i;
    }
    for (size_t i = 0; i < stacks->thread_count; i++)
        stacks->threads[i].sampling = positions[stacks->threads[i].sampling];
}

void lw_sum_samplings(struct lw_stacks *stacks)
{
    struct lw_sampling *all = &stacks->all;
    *all = (struct lw_sampling){0};
    for (size_t i = 0; i < stacks->sampling_count; i++) {
        const struct lw_sampling *one = &stacks->samplings[i];
        all->rate_hz = one->rate_hz > all->rate_hz ? one->rate_hz : all->rate_hz;
        all->is_on_tick |= one->is_on_tick;
        all->is_live |= one->is_live;
        all->samples += one->samples;
        all->cpu_ns += one->cpu_ns;
        all->unexplained_ns += one->unexplained_ns;
        all->cut_ns += one->cut_ns;
        all->guessed_ns += one->guessed_ns;
        all->blocked_ns += one->blocked_ns;
        all->idle_ns += one->idle_ns;
    }
}

void lw_finish_stacks(struct lw_builder *builder)
{
    struct lw_stacks *stacks = &builder->profile->stacks;
    if (!stacks->sampling_count)
        return;
    link_to_other_files(builder);
    uint8_t *marks = calloc(stacks->frame_count + 1, sizeof *marks);
    struct start *starts = calloc(stacks->sampling_count, sizeof *starts);
    uint32_t *positions = calloc(stacks->sampling_count, sizeof *positions);
    if (marks && starts && positions && lw_mark_idle_stacks(stacks)) {
        add_up(stacks, marks);
        for (size_t i = 0; i < stacks->sampling_count; i++) {
            double rest_ns = command_cpu_ns(builder, i) - stacks->samplings[i].cpu_ns;
            stacks->samplings[i].unexplained_ns = rest_ns < 0 ? 0 : rest_ns;
        }
        order_samplings(builder, starts, positions);
        lw_sum_samplings(stacks);
    } else {
        builder->out_of_memory = true;
    }
    free(marks);
    free(starts);
    free(positions);
}
