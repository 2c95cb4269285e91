/* The payload of a frame's record: one place in the tree of a process's weighted stacks. */
#ifndef LW_FORMAT_FRAME_H
#define LW_FORMAT_FRAME_H

#include "format/layout.h"

/* The figures are of the stacks that ended in this frame. Its function's name has a closing NUL. */
struct lw_frame_record {
    uint32_t caller; /* The file's frames are numbered from 1, and this is an earlier one, or 0. */
    lw_ref scope; /* The node of the scope that was open, or 0. It is the same as the caller's. */
    uint64_t stacks, cpu_ns, blocked_ns;
    char name[];
};

static_assert(sizeof(struct lw_frame_record) == 32, "layout");

#endif
