/* The PyTorch adapter's steps, held until every file has been read. */
#ifndef LW_PROFILE_BUILDER_LOOPS_H
#define LW_PROFILE_BUILDER_LOOPS_H

#include "format/steps.h"

#include <stdbool.h>
#include <stddef.h>

/* A process's main loop. Its record is sound, and has a step. */
struct lw_loop {
    uint32_t process;
    double busy_ns; /* In the parts that PyTorch ran, and in the first step. */
    struct lw_steps_record record;
};

struct lw_loops {
    bool wanted; /* A launcher was given --torch. */
    struct lw_loop *list;
    size_t count;
};

/* Training matters more than the inference beside it, and then the loop that works the most. */
static inline bool lw_loop_outranks(const struct lw_loop *loop, const struct lw_loop *other)
{
    if (loop->record.ends_with != other->record.ends_with)
        return loop->record.ends_with > other->record.ends_with;
    return loop->busy_ns > other->busy_ns;
}

#endif
