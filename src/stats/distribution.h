/* A sparse, mergeable distribution of real values, on a grid of 256 steps per power of two.
 * Moving a value to the grid changes it by under 0.2%. A zeroed struct is empty. */
#ifndef LW_STATS_DISTRIBUTION_H
#define LW_STATS_DISTRIBUTION_H

#include <stdbool.h>
#include <stdint.h>

struct lw_bin {
    double value;
    uint64_t count;
};

struct lw_distribution {
    struct lw_bin *bins; /* Ascending by value. */
    uint32_t length, capacity;
};

/* These return false when memory runs out. */
bool lw_distribution_add(struct lw_distribution *distribution, double value, uint64_t count);
bool lw_distribution_merge(struct lw_distribution *into, const struct lw_distribution *from);

/* Moves each value to the nearest whole number that the grid has. */
void lw_distribution_round(struct lw_distribution *distribution);

/* Whether each bin of `part` is in `whole`, with at least its count. */
bool lw_distribution_contains(const struct lw_distribution *whole,
                              const struct lw_distribution *part);

/* Adds what `now` has more of than `before`. False when memory runs out. */
bool lw_distribution_add_growth(struct lw_distribution *into, const struct lw_distribution *now,
                                const struct lw_distribution *before);

/* The nearest-rank quantile, for a fraction from 0 to 1. NaN when empty. */
double lw_distribution_quantile(const struct lw_distribution *distribution, double fraction);

void lw_distribution_free(struct lw_distribution *distribution);

#endif
