/* Weighted stacks in the profile model. They are no calls, and have no lengths. profile.h includes
 * this. */
#ifndef LW_PROFILE_FRAME_H
#define LW_PROFILE_FRAME_H

#include <stdint.h>

/* One place in the tree of stacks. Its figures are of the stacks that ended there. */
struct lw_frame {
    const char *name;
    uint32_t caller; /* An earlier index into `frames`, or LW_NO_INDEX. */
    uint32_t scope;  /* The one that was open: an index into `scopes`, or LW_NO_INDEX. */
    uint64_t stacks;
    double cpu_ns, blocked_ns;
};

/* The frames of one name. A total counts a stack once, however often the name is on it. */
struct lw_function {
    const char *name;
    uint64_t stacks; /* Those that it was on. */
    double self_cpu_ns, total_cpu_ns, self_blocked_ns, total_blocked_ns;
};

#endif
