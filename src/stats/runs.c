#include "stats/runs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_times(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static double percentile(const int64_t *sorted, size_t count, double fraction)
{
    double position = fraction * (double)(count - 1);
    size_t below = (size_t)position;
    double low = (double)sorted[below];
    double high = (double)sorted[below + 1 < count ? below + 1 : below];
    return low + (high - low) * (position - (double)below);
}

bool lw_runs_summarize(const int64_t *run_ns, size_t count, struct lw_run_figures *figures)
{
    *figures = (struct lw_run_figures){0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    if (count == 0)
        return true;
    int64_t *sorted = malloc(count * sizeof *sorted);
    if (!sorted)
        return false;
    memcpy(sorted, run_ns, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_times);

    double log_sum = 0;
    for (size_t i = 0; i < count; i++) {
        figures->total += (double)sorted[i];
        /* A run too short for the clock counts as 1 ns, or it would zero the whole product. */
        log_sum += log(fmax((double)sorted[i], 1));
    }
    figures->first = (double)run_ns[0];
    figures->min = (double)sorted[0];
    figures->max = (double)sorted[count - 1];
    figures->mean = figures->total / (double)count;
    figures->geomean = fmin(fmax(exp(log_sum / (double)count), figures->min), figures->mean);
    figures->p50 = percentile(sorted, count, 0.5);
    figures->p90 = percentile(sorted, count, 0.9);
    figures->p99 = percentile(sorted, count, 0.99);
    free(sorted);
    return true;
}
