/* From the estimate of a ratio to a verdict. */
#ifndef LW_STATS_VERDICT_H
#define LW_STATS_VERDICT_H

#include "stats/estimate.h"

enum lw_verdict {
    LW_VERDICT_INCONCLUSIVE,
    LW_VERDICT_SAME,
    LW_VERDICT_FASTER,
    LW_VERDICT_SLOWER
};

/* Second / first. NaN is unknown. */
struct lw_ratio {
    enum lw_verdict verdict;
    double ratio, low, high;
    double runs_needed; /* In all, for a verdict. An estimate, and NaN unless inconclusive. */
};

/* `log_ratio` rests on `runs` runs of each. The interval misses with a chance of `alpha`.
 * It is `same` if the interval lies within a factor of 1 + `tolerance` of 1. */
struct lw_ratio lw_ratio_judge(struct lw_estimate log_ratio, size_t runs, double tolerance,
                               double alpha);

/* "slower", "faster", "same" or "inconclusive". */
const char *lw_verdict_name(enum lw_verdict verdict);

/* The `alpha` of each comparison with the first, so that all hold together at 95%. */
static inline double lw_alpha_among(size_t candidates)
{
    return LW_ALPHA / (double)(candidates > 2 ? candidates - 1 : 1);
}

#endif
