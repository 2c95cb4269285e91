#include "stats/estimate.h"

#include "stats/student.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCHES = 10,
    FEWEST_FOR_MEMORY = 12,
    FEWEST_BLOCKS_TO_TRIM = 16,
    FEWEST_FOR_TAILS = 30
};

/* Errors are widened by this over the count, so that false alarms stay under the level and not
 * around it. */
#define INDEPENDENT_MARGIN 0.5
#define CORRELATED_MARGIN 1.0

#define CLEAR_MEMORY 2 /* Standard errors of a correlation. */
/* One slow swing counts as so few values that an interval would reach far past any that were seen.
 * Those that lie between these tails bound it. */
#define TAIL 0.1
#define BOUNDED_FREEDOM 3
#define LEAST_TIME_NS 1e-3
#define UNKNOWN ((struct lw_estimate){NAN, NAN, NAN})

static int compare_values(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double *lw_sorted_copy(const double *values, size_t count)
{
    double *sorted = malloc((count + 1) * sizeof *sorted);
    if (sorted && count) {
        memcpy(sorted, values, count * sizeof *sorted);
        qsort(sorted, count, sizeof *sorted, compare_values);
    }
    return sorted;
}

double lw_sorted_quantile(const double *sorted, size_t count, double fraction)
{
    if (count == 0)
        return NAN;
    double position = fmin(fmax(fraction, 0), 1) * (double)(count - 1);
    size_t below = (size_t)position;
    double high = sorted[below + 1 < count ? below + 1 : below];
    return sorted[below] + (high - sorted[below]) * (position - (double)below);
}

bool lw_quantile(const double *values, size_t count, double fraction, double *quantile)
{
    double *sorted = lw_sorted_copy(values, count);
    bool ok = sorted != NULL;
    *quantile = ok ? lw_sorted_quantile(sorted, count, fraction) : NAN;
    free(sorted);
    return ok;
}

static double mean_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] - values[0];
    return values[0] + sum / (double)count;
}

/* The squared error of the mean of independent values. */
static double plain_variance(const double *values, size_t count)
{
    double mean = mean_of(values, count), squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return squares / (double)count / (double)(count - 1);
}

static size_t block_end(struct lw_observations observed, size_t from)
{
    size_t end = from + 1;
    while (end < observed.count && observed.blocks[end] == observed.blocks[from])
        end++;
    return end;
}

static bool has_blocks(struct lw_observations observed)
{
    return observed.blocks && observed.count && block_end(observed, 0) < observed.count;
}

/* From the means of consecutive batches, but never below that of independent values: ten means
 * give a noisy figure, and a stopping rule would seize on a low one. */
static double batched_variance(const double *values, size_t count)
{
    double means[BATCHES] = {0};
    size_t batches = count < BATCHES ? count : BATCHES;
    for (size_t i = 0; i < batches; i++) {
        size_t from = count * i / batches;
        means[i] = mean_of(values + from, count * (i + 1) / batches - from);
    }
    return fmax(plain_variance(means, batches), plain_variance(values, count));
}

/* Each value's correlation with the one before, corrected for its bias, or 0 if it is within one
 * standard error of that. It stops short of 1, so that the values are worth two independent ones.
 */
static double memory_of(const double *values, size_t count)
{
    double mean = mean_of(values, count), products = 0, squares = 0, n = (double)count;
    for (size_t i = 0; i < count; i++) {
        squares += (values[i] - mean) * (values[i] - mean);
        products += i ? (values[i] - mean) * (values[i - 1] - mean) : 0;
    }
    if (count < FEWEST_FOR_MEMORY || squares == 0)
        return 0;
    double memory = products / squares;
    return memory > 1 / sqrt(n) ? fmin(memory + (1 + 4 * memory) / n, 1 - 4 / n) : 0;
}

static struct lw_estimate independent_mean(const double *values, size_t count)
{
    return (struct lw_estimate){mean_of(values, count),
                                sqrt(plain_variance(values, count)) *
                                    (1 + INDEPENDENT_MARGIN / (double)count),
                                (double)count - 1};
}

/* Batches alone miss a correlation that outlasts them. So what each value owes to the one before is
 * taken out first, and scaled back in afterwards (prewhitening). */
static struct lw_estimate prewhitened_mean(const double *values, size_t count, double memory,
                                           double *spare)
{
    double mean = mean_of(values, count);
    for (size_t i = 0; i < count; i++)
        spare[i] = i ? values[i] - mean - memory * (values[i - 1] - mean)
                     : (values[0] - mean) * sqrt(1 - memory * memory);
    double error = sqrt(batched_variance(spare, count)) / (1 - memory) *
                   (1 + CORRELATED_MARGIN / (double)count);
    double doubt_of_memory = 4 * memory / (1 - memory) / (double)count;
    return (struct lw_estimate){mean, error,
                                1 / (1 / (fmin((double)count, BATCHES) - 1) + doubt_of_memory)};
}

/* Quick noise hides how long a slow wander lasts. So while neighbours are clearly correlated they
 * are averaged in pairs, and the largest error stands. It overwrites `values` and `spare`. */
static struct lw_estimate correlated_mean(double *values, size_t count, double *spare)
{
    double memory = memory_of(values, count);
    struct lw_estimate estimate = prewhitened_mean(values, count, memory, spare);
    while (count / 2 >= FEWEST_FOR_MEMORY && memory > CLEAR_MEMORY / sqrt((double)count)) {
        count /= 2;
        for (size_t i = 0; i < count; i++)
            values[i] = (values[2 * i] + values[2 * i + 1]) / 2;
        memory = memory_of(values, count);
        struct lw_estimate coarser = prewhitened_mean(values, count, memory, spare);
        estimate.error = fmax(estimate.error, coarser.error);
        estimate.freedom = fmin(estimate.freedom, coarser.freedom);
    }
    return estimate;
}

/* Within blocks, correlation is left to the error over blocks. It overwrites `values`. */
static bool estimate_mean(double *values, size_t count, bool in_blocks, struct lw_estimate *mean)
{
    double *spare = malloc(count * sizeof *spare);
    if (!spare)
        return false;
    *mean = in_blocks ? independent_mean(values, count) : correlated_mean(values, count, spare);
    free(spare);
    return true;
}

static void bound_reach(struct lw_estimate *estimate, double most)
{
    if (lw_student_critical(LW_ALPHA / 2, estimate->freedom) * estimate->error <= most)
        return;
    estimate->freedom = fmax(estimate->freedom, BOUNDED_FREEDOM);
    estimate->error = most / lw_student_critical(LW_ALPHA / 2, estimate->freedom);
}

/* The error is Tukey and McLaughlin's: that of the mean, once the outer quarters are moved in. */
static bool trimmed_mean(const double *values, size_t count, bool in_blocks,
                         struct lw_estimate *estimate)
{
    double *work = lw_sorted_copy(values, count);
    if (!work)
        return false;
    size_t cut = count / 4, kept = count - 2 * cut;
    *estimate = (struct lw_estimate){mean_of(work + cut, kept), NAN, NAN};
    bool ok = true;
    if (count >= LW_FEWEST_OBSERVATIONS) {
        double low = work[cut], high = work[count - 1 - cut];
        double spread =
            lw_sorted_quantile(work, count, 1 - TAIL) - lw_sorted_quantile(work, count, TAIL);
        for (size_t i = 0; i < count; i++)
            work[i] = fmin(fmax(values[i], low), high);
        struct lw_estimate moved = UNKNOWN;
        ok = estimate_mean(work, count, in_blocks, &moved);
        estimate->error =
            moved.error * sqrt((double)count * (double)(count - 1) / (double)(kept * (kept - 1)));
        estimate->freedom = fmin(moved.freedom, (double)kept - 1);
        if (count >= FEWEST_FOR_TAILS && !in_blocks)
            bound_reach(estimate, spread);
    }
    free(work);
    return ok;
}

/* Each block has one vote, whatever its length. Trimming a few votes would leave too little to
 * judge their scatter by. The error never falls below `estimate`'s. */
static bool mean_over_blocks(struct lw_observations observed, struct lw_estimate *estimate)
{
    double *votes = malloc(observed.count * sizeof *votes);
    bool ok = votes != NULL;
    size_t blocks = 0;
    for (size_t from = 0, end; ok && from < observed.count; from = end) {
        end = block_end(observed, from);
        struct lw_estimate vote = UNKNOWN;
        ok = trimmed_mean(observed.values + from, end - from, true, &vote);
        votes[blocks++] = vote.value;
    }
    if (ok) {
        struct lw_estimate mean = independent_mean(votes, blocks);
        ok = blocks < FEWEST_BLOCKS_TO_TRIM || trimmed_mean(votes, blocks, true, &mean);
        mean.error = isnan(estimate->error) ? NAN : fmax(estimate->error, mean.error);
        *estimate = mean;
    }
    free(votes);
    return ok;
}

bool lw_estimate_location(struct lw_observations observed, struct lw_estimate *estimate)
{
    *estimate = UNKNOWN;
    if (observed.count == 0)
        return true;
    bool in_blocks = has_blocks(observed);
    return trimmed_mean(observed.values, observed.count, in_blocks, estimate) &&
           (!in_blocks || mean_over_blocks(observed, estimate));
}

/* `base` may be null. */
static double *logs_of(struct lw_observations times, const double *base)
{
    double *logs = malloc((times.count + 1) * sizeof *logs);
    for (size_t i = 0; logs && i < times.count; i++)
        logs[i] =
            log(fmax(times.values[i], LEAST_TIME_NS) / (base ? fmax(base[i], LEAST_TIME_NS) : 1));
    return logs;
}

static bool locate_logs(struct lw_observations times, const double *base,
                        struct lw_estimate *estimate)
{
    *estimate = UNKNOWN;
    double *logs = logs_of(times, base);
    times.values = logs;
    bool ok = logs && lw_estimate_location(times, estimate);
    free(logs);
    return ok;
}

bool lw_estimate_log_time(struct lw_observations times, struct lw_estimate *estimate)
{
    return locate_logs(times, NULL, estimate);
}

bool lw_estimate_paired_ratio(struct lw_observations first, struct lw_observations second,
                              struct lw_estimate *estimate)
{
    size_t pairs = first.count < second.count ? first.count : second.count;
    return locate_logs((struct lw_observations){second.values, pairs, first.blocks}, first.values,
                       estimate);
}

bool lw_estimate_shuffled_ratio(struct lw_observations first, struct lw_observations second,
                                struct lw_estimate *estimate)
{
    size_t pairs = first.count < second.count ? first.count : second.count;
    if (pairs == 0 || pairs >= FEWEST_FOR_TAILS || has_blocks(first))
        return lw_estimate_paired_ratio(first, second, estimate);
    double *logs = logs_of((struct lw_observations){second.values, pairs, NULL}, first.values);
    bool ok = logs && trimmed_mean(logs, pairs, true, estimate);
    free(logs);
    return ok;
}

bool lw_estimate_unpaired_ratio(struct lw_observations first, struct lw_observations second,
                                struct lw_estimate *estimate)
{
    struct lw_estimate of_first = UNKNOWN, of_second = UNKNOWN;
    bool ok = lw_estimate_log_time(first, &of_first) && lw_estimate_log_time(second, &of_second);
    *estimate = lw_estimate_difference(of_first, of_second);
    return ok;
}

struct lw_estimate lw_estimate_difference(struct lw_estimate first, struct lw_estimate second)
{
    double a = first.error * first.error, b = second.error * second.error;
    double freedom = a + b == 0
                         ? first.freedom + second.freedom
                         : (a + b) * (a + b) / (a * a / first.freedom + b * b / second.freedom);
    return (struct lw_estimate){second.value - first.value, sqrt(a + b), freedom};
}

struct lw_interval lw_estimate_interval(struct lw_estimate estimate, double alpha)
{
    double reach = lw_student_critical(alpha / 2, estimate.freedom) * estimate.error;
    return (struct lw_interval){estimate.value - reach, estimate.value + reach};
}

double lw_estimate_p_nonzero(struct lw_estimate estimate)
{
    double size = fabs(estimate.value);
    if (estimate.error == 0)
        return size > 0 ? 0 : 1;
    double one_side = lw_student_tail(size / estimate.error, estimate.freedom);
    return one_side > 0.5 ? 1 : 2 * one_side;
}

static bool woodruff(struct lw_observations observed, const double *sorted, double *below,
                     double alpha, struct lw_interval *interval)
{
    double median = lw_sorted_quantile(sorted, observed.count, 0.5);
    for (size_t i = 0; i < observed.count; i++)
        below[i] = observed.values[i] == median ? 0.5 : observed.values[i] < median;
    struct lw_estimate share;
    if (!estimate_mean(below, observed.count, has_blocks(observed), &share))
        return false;
    share.value = 0.5;
    struct lw_interval ranks = lw_estimate_interval(share, alpha);
    if (observed.count >= FEWEST_FOR_TAILS)
        ranks = (struct lw_interval){fmax(ranks.low, TAIL), fmin(ranks.high, 1 - TAIL)};
    *interval = (struct lw_interval){lw_sorted_quantile(sorted, observed.count, ranks.low),
                                     lw_sorted_quantile(sorted, observed.count, ranks.high)};
    return true;
}

/* Woodruff's interval: the error of the share below the median, read back as two quantiles.
 * With blocks, it is at least as wide as that of their mean. */
bool lw_median_interval(struct lw_observations observed, double alpha, struct lw_interval *interval)
{
    *interval = (struct lw_interval){NAN, NAN};
    if (observed.count <= LW_FEWEST_OBSERVATIONS) /* Five all miss the median once in 16. */
        return true;
    double *sorted = lw_sorted_copy(observed.values, observed.count);
    double *below = malloc(observed.count * sizeof *below);
    bool ok = sorted && below && woodruff(observed, sorted, below, alpha, interval);
    if (ok && has_blocks(observed)) {
        struct lw_estimate level;
        ok = lw_estimate_log_time(observed, &level);
        level.value = 0;
        double reach = exp(lw_estimate_interval(level, alpha).high);
        double median = lw_sorted_quantile(sorted, observed.count, 0.5);
        *interval = (struct lw_interval){fmin(interval->low, median / reach),
                                         fmax(interval->high, median * reach)};
    }
    free(below);
    free(sorted);
    return ok;
}
