#include "stats/runs.h"

#include "stats/estimate.h"
#include "stats/percentile.h"

#include <math.h>
#include <stdlib.h>

static double percentile(const double *sorted, size_t count, double fraction)
{
    return lw_percentile_has_enough(fraction, (double)count)
               ? lw_sorted_quantile(sorted, count, fraction)
               : NAN;
}

bool lw_times_summarize(const double *times_ns, size_t count, struct lw_run_figures *figures)
{
    *figures = (struct lw_run_figures){0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    if (count == 0)
        return true;
    double *sorted = lw_sorted_copy(times_ns, count);
    if (!sorted)
        return false;

    double log_sum = 0;
    for (size_t i = 0; i < count; i++) {
        figures->total += sorted[i];
        /* A run too short for the clock counts as 1 ns, or it would zero the whole product. */
        log_sum += sorted[i] > 0 ? log(sorted[i]) : 0;
    }
    figures->first = times_ns[0];
    figures->min = sorted[0];
    figures->max = sorted[count - 1];
    figures->mean = figures->total / (double)count;
    figures->geomean = fmin(fmax(exp(log_sum / (double)count), figures->min), figures->mean);
    figures->p50 = percentile(sorted, count, 0.5);
    figures->p90 = percentile(sorted, count, 0.9);
    figures->p99 = percentile(sorted, count, 0.99);
    free(sorted);
    return true;
}

bool lw_runs_summarize(const int64_t *run_ns, size_t count, struct lw_run_figures *figures)
{
    double *times_ns = count ? malloc(count * sizeof *times_ns) : NULL;
    for (size_t i = 0; times_ns && i < count; i++)
        times_ns[i] = (double)run_ns[i];
    bool ok = lw_times_summarize(times_ns, times_ns ? count : 0, figures) && (times_ns || !count);
    free(times_ns);
    return ok;
}
