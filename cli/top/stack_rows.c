#include "cli/top/stack_rows.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

static struct top_label label_of(const struct top_stack *stack)
{
    return top_label_of(stack->rank, stack->pid, stack->id, stack->name);
}

struct top_label top_stack_label(const struct top_job *job, const struct top_row *row)
{
    struct top_label label = label_of(&job->stacks[row->index]);
    size_t length = strlen(label.text);
    if (row->members > 1)
        snprintf(label.text + length, sizeof label.text - length, " and %zu more",
                 row->members - 1);
    return label;
}

static const char *scope_of(const struct top_job *job, const struct top_stack *stack)
{
    return stack->thread == LW_NO_INDEX ? ""
                                        : job->paths.list[job->threads[stack->thread].path].text;
}

static bool matches(const struct top_screen *screen, const struct top_job *job,
                    const struct top_stack *stack)
{
    bool found = top_label_matches(screen, label_of(stack).text) ||
                 strcasestr(scope_of(job, stack), screen->filter) ||
                 strcasestr(stack->called, screen->filter);
    for (size_t i = 0; i < stack->frame_count; i++)
        found |= strcasestr(stack->frames[i], screen->filter) != NULL;
    return found;
}

/* Outside scopes, a long wait is a hang only if no thread that might end it is at work. */
static bool is_stuck(const struct top_screen *screen, const struct top_job *job,
                     const struct top_stack *stack, const struct lw_index *active)
{
    if (stack->thread != LW_NO_INDEX)
        return top_thread_is_stuck(screen, job, &job->threads[stack->thread]);
    return job->state == TOP_JOB_RUNNING && !stack->is_idle && stack->activity != LW_WAITS_CHILD &&
           lw_index_get(active, (uint64_t)stack->pid) == LW_NO_INDEX;
}

/* Equal for the threads of a process, other than its first, that would be shown alike. */
static uint64_t key_of_place(const struct top_stack *stack, const struct top_row *row)
{
    const int64_t facts[] = {stack->pid, stack->id == stack->pid, stack->activity, stack->is_idle,
                             row->is_stuck};
    uint64_t key = lw_hash_bytes(facts, sizeof facts, lw_hash_text(row->name));
    for (size_t i = 0; i < stack->frame_count; i++)
        key = lw_hash_mix(key) + lw_strings_id(stack->frames[i]);
    return lw_hash_mix(key) + lw_hash_text(stack->called);
}

static struct top_row describe(const struct top_screen *screen, const struct top_job *job,
                               uint32_t index, const struct lw_index *active)
{
    const struct top_stack *stack = &job->stacks[index];
    struct top_row row = {.index = index,
                          .name = scope_of(job, stack),
                          .is_stuck = is_stuck(screen, job, stack, active),
                          .members = 1,
                          .blocked_ns = stack->blocked_ns};
    row.keys[0] = stack->id != stack->pid;
    row.keys[1] = row.is_stuck                        ? 0
                  : stack->activity == LW_RUNNING     ? 1
                  : stack->is_idle                    ? 4
                  : stack->activity == LW_WAITS_CHILD ? 3
                                                      : 2;
    row.keys[2] = stack->rank >= 0 ? (double)stack->rank : 0x1p40 + (double)stack->pid;
    row.keys[3] = (double)stack->id;
    return row;
}

static bool list_threads(struct top_rows *rows, const struct top_screen *screen,
                         const struct top_job *job)
{
    struct lw_index active = {0}, places = {0};
    bool fits = true;
    for (size_t i = 0; i < job->stack_count; i++)
        if (!(job->stacks[i].blocked_ns >= screen->stuck_ns))
            fits &= lw_index_get_or_put(&active, (uint64_t)job->stacks[i].pid, 0) != LW_NO_INDEX;
    for (uint32_t i = 0; i < job->stack_count && fits; i++) {
        if (!matches(screen, job, &job->stacks[i]))
            continue;
        struct top_row row = describe(screen, job, i, &active);
        uint32_t at =
            lw_index_get_or_put(&places, key_of_place(&job->stacks[i], &row), rows->count);
        fits = at != LW_NO_INDEX;
        if (at == rows->count) {
            rows->list[rows->count++] = row;
        } else if (fits) {
            rows->list[at].members++;
            rows->list[at].blocked_ns = fmin(rows->list[at].blocked_ns, row.blocked_ns);
        }
    }
    lw_index_free(&active);
    lw_index_free(&places);
    return fits;
}

bool top_stack_rows_list(struct top_rows *rows, const struct top_screen *screen,
                         const struct top_job *job)
{
    struct top_rows threads = {.list = calloc(job->stack_count + 1, sizeof *threads.list)};
    *rows = (struct top_rows){
        .list = calloc(job->stack_count * (1 + TOP_FRAMES) + 1, sizeof *rows->list)};
    bool fits = threads.list && rows->list && list_threads(&threads, screen, job);
    if (fits)
        top_rows_sort(&threads);
    for (size_t i = 0; i < threads.count && fits; i++) {
        struct top_row row = threads.list[i];
        const struct top_stack *stack = &job->stacks[row.index];
        bool is_folded = stack->is_idle && !row.is_stuck;
        if (is_folded && stack->frame_count)
            row.name = stack->frames[0];
        rows->list[rows->count++] = row;
        for (size_t frame = 0; frame < stack->frame_count && !is_folded; frame++)
            rows->list[rows->count++] =
                (struct top_row){.index = row.index, .name = stack->frames[frame]};
    }
    free(threads.list);
    return fits;
}
