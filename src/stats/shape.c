#include "stats/shape.h"

#include <math.h>
#include <stdlib.h>

enum {
    FIRST_RUNS = 5,
    FEWEST_FOR_TREND = 20,
    STRETCHES = 15,
    FEWEST_FOR_OUTLIERS = 10,
    FEWEST_FOR_MODES = 30,
    FEWEST_SWITCHES = 3
};

#define LEAST_SLOW_START 1.15
#define LEAST_DRIFT 1.05
#define DRIFT_ALPHA 0.002
#define LEAST_OUTLIER 1.5       /* Times the median. */
#define LEAST_OUTLIER_SHARE 0.1 /* Of the total time. */
#define LEAST_MODE_GAP 1.1
#define LEAST_MODE_SHARE 0.15

/* Each of the first runs must be slower than nine in ten of all. */
static double slow_start(struct lw_observations times, const double *sorted)
{
    double fastest = INFINITY, median = lw_sorted_quantile(sorted, times.count, 0.5);
    for (size_t i = 0; i < FIRST_RUNS; i++)
        fastest = fmin(fastest, times.values[i]);
    double usual = lw_sorted_quantile(sorted, times.count - FIRST_RUNS, 0.9);
    return median > 0 && fastest > usual && fastest > LEAST_SLOW_START * median ? fastest / median
                                                                                : 0;
}

static bool compare_thirds(struct lw_observations times, double *drift)
{
    size_t third = times.count / 3, from = times.count - third;
    const uint32_t *blocks = times.blocks;
    /* With one process in a third, its luck would pass for drift. */
    if (blocks[0] == blocks[third - 1] || blocks[from] == blocks[times.count - 1])
        return true;
    struct lw_estimate change;
    if (!lw_estimate_unpaired_ratio(
            (struct lw_observations){times.values, third, blocks},
            (struct lw_observations){times.values + from, third, blocks + from}, &change))
        return false;
    if (fabs(change.value) > log(LEAST_DRIFT) && lw_estimate_p_nonzero(change) < DRIFT_ALPHA)
        *drift = exp(change.value);
    return true;
}

/* The runs of one process are cut into stretches that stand in for blocks. The usual error would
 * take a steady trend for correlation, and grow until it hid the trend. */
static bool find_drift(struct lw_observations times, double *drift)
{
    if (times.blocks && times.blocks[0] != times.blocks[times.count - 1])
        return compare_thirds(times, drift);
    uint32_t *stretches = calloc(times.count, sizeof *stretches);
    if (!stretches)
        return false;
    for (size_t i = 0; i < times.count; i++)
        stretches[i] = (uint32_t)(i * STRETCHES / times.count);
    times.blocks = stretches;
    bool ok = compare_thirds(times, drift);
    free(stretches);
    return ok;
}

/* Tukey's far fence. */
static size_t count_outliers(const double *sorted, size_t count)
{
    double low = lw_sorted_quantile(sorted, count, 0.25);
    double median = lw_sorted_quantile(sorted, count, 0.5);
    double high = lw_sorted_quantile(sorted, count, 0.75);
    double fence = fmax(high + 3 * (high - low), LEAST_OUTLIER * median), total = 0, excess = 0;
    size_t outliers = 0;
    for (size_t i = 0; i < count; i++) {
        total += sorted[i];
        if (sorted[i] > fence) {
            excess += sorted[i] - median;
            outliers++;
        }
    }
    return excess > LEAST_OUTLIER_SHARE * total ? outliers : 0;
}

/* Otsu's threshold: how many of the sorted times lie below the cut that best parts them.
 * The tails are moved in, so that they cannot draw it. */
static size_t best_cut(const double *sorted, size_t count)
{
    size_t least = (size_t)(LEAST_MODE_SHARE * (double)count), best = least;
    double floor_ns = sorted[least / 2], ceiling_ns = sorted[count - 1 - least / 2];
    double total = 0, below = 0, highest = -1;
    for (size_t i = 0; i < count; i++)
        total += fmin(fmax(sorted[i], floor_ns), ceiling_ns);
    for (size_t cut = 1; cut <= count - least; cut++) {
        below += fmin(fmax(sorted[cut - 1], floor_ns), ceiling_ns);
        double left = (double)cut, right = (double)(count - cut);
        double score = left * right * pow((total - below) / right - below / left, 2);
        if (cut >= least && score > highest) {
            highest = score;
            best = cut;
        }
    }
    return best;
}

static double count_near(const double *values, size_t count, double centre, double reach)
{
    size_t near = 0;
    for (size_t i = 0; i < count; i++)
        near += fabs(values[i] - centre) <= reach;
    return (double)near;
}

/* There must be a valley between two peaks, and runs must go back and forth across it: one step
 * is drift. */
static void find_modes(struct lw_observations times, const double *sorted, struct lw_shape *shape)
{
    size_t count = times.count, cut = best_cut(sorted, count), switches = 0;
    double fast = lw_sorted_quantile(sorted, cut, 0.5);
    double slow = lw_sorted_quantile(sorted + cut, count - cut, 0.5);
    double middle = (fast + slow) / 2, reach = (slow - fast) / 6;
    double valley = count_near(sorted, count, middle, reach);
    double peak =
        fmin(count_near(sorted, count, fast, reach), count_near(sorted, count, slow, reach));
    for (size_t i = 1; i < count; i++)
        switches += (times.values[i] > middle) != (times.values[i - 1] > middle);
    if (slow > LEAST_MODE_GAP * fast && switches >= FEWEST_SWITCHES &&
        peak >= LEAST_MODE_SHARE / 2 * (double)count && valley < peak / 3 &&
        peak - valley > 3 * sqrt(peak + valley)) {
        shape->modes[0] = fast;
        shape->modes[1] = slow;
        shape->slower_share = (double)(count - cut) / (double)count;
    }
}

/* One cause gives one sign: a slow start is not also drift, nor a second mode also outliers. */
bool lw_shape_examine(struct lw_observations times, struct lw_shape *shape)
{
    *shape = (struct lw_shape){0};
    double *sorted = lw_sorted_copy(times.values, times.count);
    if (!sorted)
        return false;
    bool ok = true;
    if (times.count >= FEWEST_FOR_TREND) {
        shape->slow_start = slow_start(times, sorted);
        ok = shape->slow_start > 0 || find_drift(times, &shape->drift);
    }
    if (times.count >= FEWEST_FOR_MODES)
        find_modes(times, sorted, shape);
    if (times.count >= FEWEST_FOR_OUTLIERS && shape->slow_start == 0 && shape->slower_share == 0)
        shape->outliers = count_outliers(sorted, times.count);
    free(sorted);
    return ok;
}
