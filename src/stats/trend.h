/* Whether a series rises, by a measure that a few wild values cannot sway. */
#ifndef LW_STATS_TREND_H
#define LW_STATS_TREND_H

#include <stddef.h>

enum {
    LW_TREND_MOST_POINTS = 32
};

struct lw_trend {
    double slope;        /* The median over all pairs of points (Theil and Sen). */
    double rising_share; /* Of those pairs. */
};

/* Pairs whose `x` does not rise are left out. With none, both figures are NaN. */
struct lw_trend lw_trend_of(const double *x, const double *y, size_t count);

#endif
