/* A thread's open operators and modules, which end in the reverse of the order they began. */
#ifndef LW_TORCH_OPEN_CALLS_H
#define LW_TORCH_OPEN_CALLS_H

#include "steps.h"

#include <lapwing/scope.h>

enum {
    OPEN_CALLS_DEPTH = 1024
};

extern _Thread_local struct open_calls {
    uint32_t depth;
    struct open_call {
        uint32_t token; /* Of its scope, or 0. */
        enum lw_step_part part;
    } calls[OPEN_CALLS_DEPTH];
} open_calls __attribute__((visibility("hidden")));

static inline void open_call_end(struct open_call call)
{
    if (call.token)
        lapwing_scope_close_(call.token);
    if (call.part != LW_STEP_OTHER)
        steps_leave(call.part);
}

/* A call that finds no room ends at once, so that its time stays with its parent. */
static inline void open_calls_push(uint32_t token, enum lw_step_part part)
{
    struct open_calls *open = &open_calls;
    if (open->depth < OPEN_CALLS_DEPTH)
        open->calls[open->depth] = (struct open_call){token, part};
    else
        open_call_end((struct open_call){token, part});
    open->depth++;
}

static inline void open_calls_pop(void)
{
    struct open_calls *open = &open_calls;
    if (open->depth && --open->depth < OPEN_CALLS_DEPTH)
        open_call_end(open->calls[open->depth]);
}

#endif
