/* The PyTorch adapter's steps, held until every file has been read. */
#ifndef LW_PROFILE_BUILDER_LOOPS_H
#define LW_PROFILE_BUILDER_LOOPS_H

#include "format/steps.h"

#include <stdbool.h>
#include <stddef.h>

/* A process's main loop of one kind. Its record is sound, and has a step. */
struct lw_loop {
    uint32_t process;
    double parts_ns[LW_STEP_PARTS], later_ns; /* Without the first step. */
    struct lw_steps_record record;
};

struct lw_loops {
    bool wanted; /* A launcher was given --torch. */
    struct lw_loop *list;
    size_t count;
};

static inline double lw_loop_working_ns(const struct lw_loop *loop)
{
    return loop->later_ns - loop->parts_ns[LW_STEP_OTHER];
}

/* Whether inference is what the program does, with only a little training or a gradient beside it.
 */
static inline bool lw_loop_dwarfs(const struct lw_loop *inference, const struct lw_loop *training)
{
    bool has_optimizer = training->record.ends_with == LW_STEP_ENDS_WITH_OPTIMIZER;
    double first_ns = has_optimizer ? (double)training->record.first_ns : 0;
    return inference->record.ends_with == LW_STEP_ENDS_WITH_FORWARD &&
           inference->record.steps > training->record.steps &&
           lw_loop_working_ns(inference) > 10 * (first_ns + training->later_ns);
}

/* Otherwise training matters more, and of two loops of a kind the one that works the most. */
static inline bool lw_loop_outranks(const struct lw_loop *loop, const struct lw_loop *other)
{
    if (loop->record.ends_with > other->record.ends_with)
        return !lw_loop_dwarfs(other, loop);
    if (loop->record.ends_with < other->record.ends_with)
        return lw_loop_dwarfs(loop, other);
    return lw_loop_working_ns(loop) > lw_loop_working_ns(other);
}

#endif
