/* How many values a percentile needs. Every figure that Lapwing reports follows this rule. */
#ifndef LW_STATS_PERCENTILE_H
#define LW_STATS_PERCENTILE_H

#include <stdbool.h>

/* Above the median, one value must lie beyond the percentile, or it would only restate the
 * largest. `fraction` is from 0 to 1, which is the largest itself. */
static inline bool lw_percentile_has_enough(double fraction, double values)
{
    return fraction <= 0.5 || fraction >= 1 ? values >= 1 : values * (1 - fraction) >= 1 - 1e-9;
}

#define LW_PERCENTILE_NEEDS "p90 needs 10, and p99 needs 100"

#endif
