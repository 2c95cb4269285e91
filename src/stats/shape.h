/* Signs that a series of run times is not what an interval assumes. Each test is strict, since a
 * warning that is often wrong gets ignored. */
#ifndef LW_STATS_SHAPE_H
#define LW_STATS_SHAPE_H

#include "stats/estimate.h"

/* A figure is 0 where nothing was found. */
struct lw_shape {
    double slow_start;   /* The first runs' time over that of the later ones. */
    double drift;        /* The last third's time over the first third's. */
    size_t outliers;     /* Runs far above the rest, if they weigh on the total. */
    double modes[2];     /* Two usual times, the shorter first, */
    double slower_share; /* and the share of runs at the longer. */
};

/* Returns false when memory runs out. */
bool lw_shape_examine(struct lw_observations times, struct lw_shape *shape);

#endif
