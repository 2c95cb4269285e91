/* The rule for merging a series' points, which the writer, the monitor and the reader share. */
#ifndef LW_FORMAT_SERIES_POINT_H
#define LW_FORMAT_SERIES_POINT_H

#include "format/layout.h"

/* The mean is weighted by time, and the higher maximum stays. */
static inline struct lw_series_point lw_series_point_merge(struct lw_series_point earlier,
                                                           struct lw_series_point later)
{
    double covered = (double)earlier.covered_ns + (double)later.covered_ns;
    double weight = covered > 0 ? (double)later.covered_ns / covered : 0.5;
    return (struct lw_series_point){.end_ns = later.end_ns,
                                    .covered_ns = covered < 0x1p62 ? (int64_t)covered : 1LL << 62,
                                    .mean = earlier.mean + (later.mean - earlier.mean) * weight,
                                    .max = later.max > earlier.max ? later.max : earlier.max};
}

#endif
