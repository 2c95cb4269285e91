/* Exact statistics of a list of run times. */
#ifndef LW_STATS_RUNS_H
#define LW_STATS_RUNS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Nanoseconds. With no runs, the total is 0 and the rest are NaN. So is a percentile with too
 * few. */
struct lw_run_figures {
    double total, first, min, mean, geomean, p50, p90, p99, max;
};

/* Percentiles interpolate between neighbouring ranks. Returns false when memory runs out. */
bool lw_runs_summarize(const int64_t *run_ns, size_t count, struct lw_run_figures *figures);
bool lw_times_summarize(const double *times_ns, size_t count, struct lw_run_figures *figures);

#endif
