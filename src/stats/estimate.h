/* Estimates from observations that may be correlated and heavy-tailed. docs/benchmarking.md gives
 * the method. Calls that return bool give false when memory runs out. */
#ifndef LW_STATS_ESTIMATE_H
#define LW_STATS_ESTIMATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LW_ALPHA 0.05 /* Intervals are at 95%. */

enum {
    LW_FEWEST_OBSERVATIONS = 5 /* With fewer, there is a value but no error. */
};

/* Finite values, in the order they were taken. */
struct lw_observations {
    const double *values;
    size_t count;
    /* Null, or each value's block: neighbours with one number share a process, and its luck.
     * With more than one block, errors are taken over blocks. */
    const uint32_t *blocks;
};

/* A value, its standard error, and that error's degrees of freedom. NaN is unknown. */
struct lw_estimate {
    double value, error, freedom;
};

struct lw_interval {
    double low, high;
};

/* The interquartile mean. */
bool lw_estimate_location(struct lw_observations observed, struct lw_estimate *estimate);

/* The same of the logarithms of times. One of 0 counts as the least that a clock can tell. */
bool lw_estimate_log_time(struct lw_observations times, struct lw_estimate *estimate);

/* The logarithm of second / first. Paired times share a round for each index, and the blocks are
 * those of `first`; a time without a partner is left out. */
bool lw_estimate_paired_ratio(struct lw_observations first, struct lw_observations second,
                              struct lw_estimate *estimate);
bool lw_estimate_unpaired_ratio(struct lw_observations first, struct lw_observations second,
                                struct lw_estimate *estimate);

/* The paired ratio, for rounds in random order and an interval at a level far above 95%. Under 30
 * rounds are taken as independent: a correlation that chance put in so few would leave one or two
 * degrees of freedom, and such an interval would then hold any change at all. */
bool lw_estimate_shuffled_ratio(struct lw_observations first, struct lw_observations second,
                                struct lw_estimate *estimate);

/* second - first for independent estimates, with Welch's degrees of freedom. */
struct lw_estimate lw_estimate_difference(struct lw_estimate first, struct lw_estimate second);

/* Misses the truth with a chance of `alpha`. */
struct lw_interval lw_estimate_interval(struct lw_estimate estimate, double alpha);

/* The p-value of the truth being 0. */
double lw_estimate_p_nonzero(struct lw_estimate estimate);

/* An interval for the median. NaN with too few values. */
bool lw_median_interval(struct lw_observations observed, double alpha,
                        struct lw_interval *interval);

/* A sorted copy for the caller to free, or null when memory runs out. */
double *lw_sorted_copy(const double *values, size_t count);

/* Interpolates between neighbouring ranks. NaN for no values. */
double lw_sorted_quantile(const double *sorted, size_t count, double fraction);

/* The same for values in any order. */
bool lw_quantile(const double *values, size_t count, double fraction, double *quantile);

#endif
