/* Tells a program's own frames from those of the libraries that it calls. */
#ifndef LW_PROFILE_MERGE_OWN_CODE_H
#define LW_PROFILE_MERGE_OWN_CODE_H

#include "profile/profile.h"

/* Of the stack that ends in some frame. Both are indexes into `frames`. */
struct lw_own_frame {
    uint32_t own;    /* The innermost of those that are most likely the program's own. */
    uint32_t called; /* The first named one under it, or LW_NO_INDEX. */
    bool is_runtime; /* `own` is the system's or the language's, for want of a better. */
    bool is_direct;  /* Only the C library lies below `own`. */
};

/* One for each frame. The caller frees them. Null when memory runs out. */
struct lw_own_frame *lw_find_own_frames(const struct lw_stacks *stacks);

#endif
