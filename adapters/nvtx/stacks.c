/* Push and pop. A thread keeps the stacks of all its domains in one list, in order of pushing. */
#include "adapter.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    MOST_PUSHED = 1024
};

struct pushed {
    struct lw_range range;
    const lapwing_stat *domain;
    int level;
    int unlisted; /* Later pushes in this domain, for which the list had no room. */
    enum lw_incident outcome;
};

struct stack {
    size_t count;
    struct pushed at[MOST_PUSHED];
};

/* A forked child keeps it, so its pops of the parent's ranges are matched, and record nothing. */
static LW_THREAD_LOCAL struct stack *own_stack;

static pthread_key_t exit_key;
static bool has_exit_key;

static void free_stack(void *stack)
{
    own_stack = NULL;
    free(stack);
}

__attribute__((constructor)) static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, free_stack) == 0;
}

static LW_APART int push_first(const struct lw_range_name *name)
{
    int saved_errno = errno;
    struct stack *stack = malloc(sizeof *stack);
    if (stack && has_exit_key)
        pthread_setspecific(exit_key, stack);
    errno = saved_errno;
    if (!stack) {
        lw_nvtx_recorder->count(LW_INCIDENT_NO_ROOM);
        return -1;
    }
    stack->count = 0;
    own_stack = stack;
    return lw_nvtx_push(name);
}

static inline struct pushed *newest_in(struct stack *stack, const lapwing_stat *domain)
{
    for (size_t i = stack->count; i-- > 0;)
        if (stack->at[i].domain == domain)
            return &stack->at[i];
    return NULL;
}

LW_HOT int lw_nvtx_push(const struct lw_range_name *name)
{
    struct stack *stack = own_stack;
    if (LW_UNLIKELY(!stack))
        return push_first(name);
    struct pushed *outer = newest_in(stack, name->domain);
    int level = outer ? outer->level + outer->unlisted + 1 : 0;
    if (LW_UNLIKELY(stack->count == MOST_PUSHED || level == INT_MAX)) {
        lw_nvtx_recorder->count(LW_INCIDENT_TOO_DEEP);
        if (!outer || level == INT_MAX)
            return -1;
        outer->unlisted++;
        return level;
    }
    struct pushed *pushed = &stack->at[stack->count++];
    pushed->domain = name->domain;
    pushed->level = level;
    pushed->unlisted = 0;
    /* What is inside a dropped range is dropped with it, or it would land on the wrong path. */
    if (LW_UNLIKELY(outer && outer->outcome != LW_RANGE_OPENED)) {
        pushed->range.node = NULL;
        pushed->outcome = outer->outcome;
        lw_nvtx_recorder->count(outer->outcome);
    } else {
        pushed->outcome = lw_nvtx_recorder->open(&pushed->range, name);
    }
    return level;
}

LW_HOT int lw_nvtx_pop(const lapwing_stat *domain)
{
    struct stack *stack = own_stack;
    struct pushed *pushed = stack ? newest_in(stack, domain) : NULL;
    if (LW_UNLIKELY(!pushed)) {
        lw_nvtx_recorder->count(LW_INCIDENT_STRAY_RANGE_END);
        return -1;
    }
    int level = pushed->level;
    if (LW_UNLIKELY(pushed->unlisted))
        return level + pushed->unlisted--;
    lw_nvtx_recorder->close(&pushed->range);
    struct pushed *last = &stack->at[--stack->count];
    if (LW_UNLIKELY(pushed != last))
        memmove(pushed, pushed + 1, (size_t)(last - pushed) * sizeof *pushed);
    return level;
}
