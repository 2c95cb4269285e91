#include "profile/merge/idle.h"

#include "base/hash.h"
#include "base/string_pool.h"
#include "profile/merge/own_code.h"

#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_POOL = 4
};

struct thread_waits {
    bool is_command; /* The main thread of the command itself. */
    double all_ns, for_work_ns, joining_ns;
    bool is_awaited; /* Its process is the command, whose main thread mostly waits in a join. */
    const struct lw_stack *longest; /* Of its waits for work. */
    uint32_t pool;                  /* The threads that mostly wait, and alike. */
};

/* Whoever waits in one of these has work, and is kept from it. The last runs a Python future. */
static bool is_contention(const char *function)
{
    static const char *const parts[] = {
        "mutex_lock", "mutex_timedlock", "mutex_clocklock", "rwlock",       "lll_lock_wait",
        "mutex::",    "Mutex::",         "RwLock::",        "take_gil",     "PyEval_RestoreThread",
        "flock",      "fcntl",           LW_GIL_FUNCTION,   "_WorkItem.run"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (strstr(function, parts[i]))
            return true;
    return false;
}

/* Finds the frames that are in such a function, or under one. */
static void find_under(const struct lw_stacks *stacks, bool (*is_such)(const char *),
                       bool *functions, bool *frames)
{
    for (size_t i = 0; i < stacks->function_count; i++)
        functions[i] = is_such(stacks->functions[i].name);
    for (size_t i = 0; i < stacks->frame_count; i++) {
        const struct lw_frame *frame = &stacks->frames[i];
        frames[i] =
            functions[frame->function] || (frame->caller != LW_NO_INDEX && frames[frame->caller]);
    }
}

static bool waits_for_an_event(const struct lw_stack *stack)
{
    return stack->activity == LW_WAITS_LOCK || stack->activity == LW_WAITS_POLL ||
           stack->activity == LW_WAITS_SIGNAL;
}

/* Python's queues, events and conditions wait in its library. Its locks wait where they are used.
 */
static bool waits_for_python_lock(const struct lw_stacks *stacks, const struct lw_stack *stack,
                                  const struct lw_own_frame *own_frames)
{
    struct lw_own_frame frames = own_frames[stack->frame];
    return stack->activity == LW_WAITS_LOCK && frames.is_direct && !frames.is_runtime &&
           stacks->functions[stacks->frames[frames.own].function].kind == LW_FUNCTION_PYTHON;
}

static bool may_wait_for_work(const struct lw_stacks *stacks, const struct lw_stack *stack,
                              const bool *contended, const struct lw_own_frame *own_frames)
{
    return stack->scope == LW_NO_INDEX && !contended[stack->frame] &&
           !waits_for_python_lock(stacks, stack, own_frames) &&
           (waits_for_an_event(stack) || stack->activity == LW_WAITS_READ ||
            stack->activity == LW_WAITS_SLEEP);
}

static bool mostly_waits(const struct thread_waits *thread)
{
    return !thread->is_command && thread->for_work_ns > thread->all_ns / 2;
}

/* A command's rows lie together, and the first main thread among them is its own. */
static void find_commands(const struct lw_stacks *stacks, struct thread_waits *threads)
{
    uint32_t found_in = LW_NO_INDEX;
    for (size_t i = 0; i < stacks->thread_count; i++) {
        threads[i].is_command =
            stacks->threads[i].is_main && stacks->threads[i].sampling != found_in;
        found_in = threads[i].is_command ? stacks->threads[i].sampling : found_in;
        if (!threads[i].is_command || threads[i].joining_ns <= threads[i].all_ns / 2)
            continue;
        for (size_t k = 0; k < stacks->thread_count; k++)
            threads[k].is_awaited |= stacks->threads[k].sampling == found_in &&
                                     stacks->threads[k].pid == stacks->threads[i].pid;
    }
}

/* A pool's threads wait in one place. Of its processes, one may read while the rest wait for that.
 */
static uint64_t pool_of(const struct lw_sampled_thread *thread, const struct thread_waits *waits)
{
    const uint32_t key[] = {thread->sampling, lw_strings_id(thread->program),
                            thread->is_main || !waits->longest ? LW_NO_INDEX
                                                               : waits->longest->frame};
    return lw_hash_bytes(key, sizeof key, 0);
}

static bool count_pools(const struct lw_stacks *stacks, struct thread_waits *threads)
{
    struct lw_index firsts = {0};
    uint32_t first = 0;
    for (size_t i = 0; i < stacks->thread_count && first != LW_NO_INDEX; i++) {
        first = lw_index_get_or_put(&firsts, pool_of(&stacks->threads[i], &threads[i]), i);
        if (first != LW_NO_INDEX && mostly_waits(&threads[i]))
            threads[first].pool += stacks->threads[i].members;
    }
    for (size_t i = 0; i < stacks->thread_count && first != LW_NO_INDEX; i++)
        threads[i].pool =
            threads[lw_index_get(&firsts, pool_of(&stacks->threads[i], &threads[i]))].pool;
    lw_index_free(&firsts);
    return first != LW_NO_INDEX;
}

static bool mark(struct lw_stacks *stacks, struct thread_waits *threads, const bool *contended,
                 const bool *joining, const struct lw_own_frame *own_frames)
{
    for (size_t i = 0; i < stacks->count; i++) {
        const struct lw_stack *stack = &stacks->list[i];
        struct thread_waits *thread = &threads[stack->thread];
        thread->all_ns += stack->ns;
        if (stack->activity == LW_WAITS_LOCK && joining[stack->frame])
            thread->joining_ns += stack->ns;
        if (!may_wait_for_work(stacks, stack, contended, own_frames))
            continue;
        thread->for_work_ns += stack->ns;
        if (!thread->longest || stack->ns > thread->longest->ns)
            thread->longest = stack;
    }
    find_commands(stacks, threads);
    if (!count_pools(stacks, threads))
        return false;
    for (size_t i = 0; i < stacks->count; i++) {
        struct lw_stack *stack = &stacks->list[i];
        const struct thread_waits *thread = &threads[stack->thread];
        bool is_helper = !stacks->threads[stack->thread].is_main &&
                         (waits_for_an_event(stack) || own_frames[stack->frame].is_runtime);
        stack->is_idle = mostly_waits(thread) &&
                         may_wait_for_work(stacks, stack, contended, own_frames) &&
                         (is_helper || (thread->pool >= SMALLEST_POOL && !thread->is_awaited));
    }
    return true;
}

bool lw_mark_idle_stacks(struct lw_stacks *stacks)
{
    struct thread_waits *threads = calloc(stacks->thread_count + 1, sizeof *threads);
    bool *functions = calloc(stacks->function_count + 1, sizeof *functions);
    bool *contended = calloc(stacks->frame_count + 1, sizeof *contended);
    bool *joining = calloc(stacks->frame_count + 1, sizeof *joining);
    struct lw_own_frame *own_frames = lw_find_own_frames(stacks);
    bool has_room = threads && functions && contended && joining && own_frames;
    if (has_room) {
        find_under(stacks, is_contention, functions, contended);
        find_under(stacks, lw_function_joins, functions, joining);
    }
    has_room = has_room && mark(stacks, threads, contended, joining, own_frames);
    free(own_frames);
    free(threads);
    free(functions);
    free(contended);
    free(joining);
    return has_room;
}
