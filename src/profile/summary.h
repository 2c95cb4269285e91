/* The figures of many durations or values. profile.h includes this. */
#ifndef LW_PROFILE_SUMMARY_H
#define LW_PROFILE_SUMMARY_H

#include "stats/distribution.h"

/* Durations or plain values. `min` and `max` are NaN when nothing was measured. */
struct lw_summary {
    uint64_t count;
    uint64_t untimed; /* Those of `count` that sampling passed over. */
    double total, min, max;
    double nested;       /* In a stat, the time of recursive calls that `total` leaves out. */
    bool estimated;      /* Only some calls were timed: all but `count` rest on those. */
    bool histogram_lost; /* The recording ran out of room, so percentiles are unknown. */
    /* A saved report had no histogram: the distribution gives p50, p90 and p99, and no counts. */
    bool only_percentiles;
    struct lw_distribution distribution;
};

/* A summary's figures, without the distribution behind them. */
struct lw_spread {
    uint64_t count;
    uint64_t untimed;
    double total, nested, min, p50, p90, p99, max;
    bool estimated;
};

void lw_summary_init(struct lw_summary *summary);

/* Returns false when memory runs out. */
bool lw_summary_merge(struct lw_summary *into, const struct lw_summary *from);

/* A percentile, for a fraction from 0 to 1, good to 2%. NaN when unknown, as it is with too few
 * values. */
double lw_summary_quantile(const struct lw_summary *summary, double fraction);

struct lw_spread lw_summary_spread(const struct lw_summary *summary);

/* Of the calls themselves, so a recursive call counts in full. NaN without any. */
double lw_spread_mean(const struct lw_spread *spread);

#endif
