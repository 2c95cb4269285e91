#include "cli/top/samples.h"

#include "base/hash.h"
#include "profile/merge/own_code.h"
#include "render/sections/places.h"

#include <stdlib.h>

enum {
    LONGEST_NAME = 1024
};

/* "parse (read.c:41)", as a report has it. */
static const char *spell(struct top_job *job, const struct lw_stacks *stacks, struct lw_place place)
{
    char text[LONGEST_NAME + sizeof(struct lw_source_label) + 1];
    struct lw_source_label source = lw_source_of(stacks, place);
    snprintf(text, sizeof text, "%.*s%s%s", LONGEST_NAME, stacks->functions[place.function].name,
             *source.text ? " " : "", source.text);
    return top_job_text(job, text);
}

/* It stops short of the frames that start a program or a thread, unless there are no others. */
static void take_frames(struct top_job *job, struct top_stack *into, const struct lw_stacks *stacks,
                        const struct lw_own_frame *own_frames, uint32_t at)
{
    uint32_t called = own_frames[at].called;
    into->called = called == LW_NO_INDEX
                       ? ""
                       : top_job_text(job, stacks->functions[stacks->frames[called].function].name);
    bool is_runtime = own_frames[at].is_runtime;
    while (at != LW_NO_INDEX && into->frame_count < TOP_FRAMES &&
           own_frames[at].is_runtime == is_runtime) {
        const struct lw_frame *frame = &stacks->frames[own_frames[at].own];
        into->frames[into->frame_count++] =
            spell(job, stacks, (struct lw_place){frame->function, frame->line, frame->file});
        at = frame->caller;
    }
}

static uint64_t key_of_wait(uint32_t frame, enum lw_activity activity)
{
    return (uint64_t)frame << 8 | activity;
}

static void add_stacks(struct top_job *job, const struct lw_stacks *stacks,
                       const struct lw_own_frame *own_frames)
{
    struct lw_index idle = {0};
    for (size_t i = 0; i < stacks->count; i++)
        if (stacks->list[i].is_idle)
            job->out_of_memory |=
                lw_index_get_or_put(&idle,
                                    key_of_wait(stacks->list[i].frame, stacks->list[i].activity),
                                    i) == LW_NO_INDEX;
    for (size_t i = 0; i < stacks->present_count; i++) {
        const struct lw_present_stack *seen = &stacks->presents[i];
        struct top_stack *stack = TOP_PUSH(job, job->stacks, job->stack_count);
        if (!stack)
            break;
        *stack = (struct top_stack){
            .pid = seen->pid,
            .id = seen->id,
            .rank = seen->rank,
            .name = top_job_text(job, seen->name),
            .thread = LW_NO_INDEX,
            .activity = seen->activity,
            .blocked_ns = seen->blocked_ns,
            .is_idle =
                seen->id != seen->pid &&
                lw_index_get(&idle, key_of_wait(seen->frame, seen->activity)) != LW_NO_INDEX};
        take_frames(job, stack, stacks, own_frames, seen->frame);
    }
    lw_index_free(&idle);
}

/* Null when memory runs out. */
static struct top_function *place_function(struct top_job *job, struct top_functions *functions,
                                           const char *text)
{
    uint32_t at = job->out_of_memory ? LW_NO_INDEX
                                     : lw_index_get_or_put(&functions->by_text, lw_strings_id(text),
                                                           functions->count);
    job->out_of_memory |= at == LW_NO_INDEX;
    if (job->out_of_memory ||
        (at == functions->count && !TOP_PUSH(job, functions->list, functions->count)))
        return NULL;
    functions->list[at].text = text;
    return &functions->list[at];
}

static void add_growth(struct top_job *job, const struct top_functions *now,
                       const struct top_functions *before, double gap_ns)
{
    for (size_t i = 0; i < now->count; i++) {
        struct top_function gained = now->list[i];
        uint32_t earlier = lw_index_get(&before->by_text, lw_strings_id(gained.text));
        gained.self -= earlier == LW_NO_INDEX ? 0 : before->list[earlier].self;
        gained.total -= earlier == LW_NO_INDEX ? 0 : before->list[earlier].total;
        struct top_function *sum =
            gained.total >= 1 ? place_function(job, &job->functions, gained.text) : NULL;
        if (!sum)
            continue;
        sum->self += fmax(gained.self, 0) / gap_ns;
        sum->total += gained.total / gap_ns;
        sum->is_library = gained.is_library;
    }
}

static struct top_functions read_functions(struct top_job *job, const struct lw_stacks *stacks,
                                           const struct lw_own_frame *own_frames)
{
    struct top_functions functions = {0};
    bool *is_own = calloc(stacks->function_count + 1, sizeof *is_own);
    job->out_of_memory |= !is_own;
    for (size_t i = 0; i < stacks->frame_count && is_own; i++)
        is_own[stacks->frames[i].function] |= own_frames[i].own == i && !own_frames[i].is_runtime;
    for (uint32_t i = 0; i < stacks->function_count && is_own; i++) {
        const struct lw_function *function = &stacks->functions[i];
        if (!(function->total_cpu_ns > 0))
            continue;
        const char *text = spell(job, stacks, (struct lw_place){i, 0, function->file});
        struct top_function *sum = place_function(job, &functions, text);
        if (!sum)
            break;
        sum->self += function->self_cpu_ns;
        sum->total += function->total_cpu_ns;
        sum->is_library = !is_own[i];
    }
    free(is_own);
    return functions;
}

void top_samples_add(struct top_job *job, struct top_file *file, const struct lw_stacks *stacks,
                     double gap_ns)
{
    struct lw_own_frame *own_frames = lw_find_own_frames(stacks);
    job->out_of_memory |= !own_frames;
    if (!own_frames)
        return;
    add_stacks(job, stacks, own_frames);
    struct top_functions now = read_functions(job, stacks, own_frames);
    free(own_frames);
    if (gap_ns > 0)
        add_growth(job, &now, &file->functions, gap_ns);
    top_functions_free(&file->functions);
    file->functions = now;
    job->has_samples = true;
}

static uint64_t key_of_thread(int64_t pid, int64_t id)
{
    return lw_hash_mix((uint64_t)pid) + (uint64_t)id;
}

void top_samples_find_scopes(struct top_job *job)
{
    struct lw_index threads = {0};
    for (size_t i = 0; i < job->thread_count && job->stack_count; i++) {
        const struct top_thread *thread = &job->threads[i];
        if (thread->path != LW_NO_INDEX)
            job->out_of_memory |=
                lw_index_get_or_put(&threads,
                                    key_of_thread(job->processes[thread->process].pid, thread->id),
                                    i) == LW_NO_INDEX;
    }
    for (size_t i = 0; i < job->stack_count; i++) {
        struct top_stack *stack = &job->stacks[i];
        stack->thread = lw_index_get(&threads, key_of_thread(stack->pid, stack->id));
        if (stack->thread != LW_NO_INDEX && stack->rank < 0)
            stack->rank = job->processes[job->threads[stack->thread].process].rank;
    }
    lw_index_free(&threads);
}
