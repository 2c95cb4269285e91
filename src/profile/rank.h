/* The profile model's part for the ranks of a job. */
#ifndef LW_PROFILE_RANK_H
#define LW_PROFILE_RANK_H

#include <stdint.h>

enum {
    LW_SCOPES_BY_RANK = 32 /* How many of the costliest paths keep each rank's total. */
};

/* A rank that recorded something itself, with all its processes. */
struct lw_rank {
    int64_t rank;
    const char *host;
    uint32_t processes;
    double scopes_ns; /* In its outermost scopes, over all its threads. */
};

/* A path's total time in each rank, open calls included. A rank that did not run it counts as 0,
 * so none of the three times is above the parent's. */
struct lw_over_ranks {
    uint32_t count; /* Those that ran it. If none did, the rest is 0. */
    int64_t slowest;
    double min_ns, mean_ns, max_ns;
    const double *each_ns; /* As the profile's `ranks`. Null unless it is among the costliest. */
};

#endif
