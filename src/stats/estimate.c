#include "stats/estimate.h"

#include "stats/student.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCHES = 10
};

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

static size_t block_end(struct lw_samples samples, size_t from)
{
    size_t end = from + 1;
    while (end < samples.count && samples.blocks[end] == samples.blocks[from])
        end++;
    return end;
}

static bool has_blocks(struct lw_samples samples)
{
    return samples.blocks && samples.count && block_end(samples, 0) < samples.count;
}

/* Takes the error from the means of consecutive batches, but never below that of independent
 * values: ten means give a noisy figure, and a stopping rule would seize on a low one. */
static struct lw_estimate correlated_mean(const double *values, size_t count)
{
    double means[BATCHES] = {0};
    size_t batches = count < BATCHES ? count : BATCHES;
    for (size_t i = 0; i < batches; i++) {
        size_t from = count * i / batches;
        means[i] = mean_of(values + from, count * (i + 1) / batches - from);
    }
    double variance = fmax(plain_variance(means, batches), plain_variance(values, count));
    return (struct lw_estimate){mean_of(values, count), sqrt(variance), (double)batches - 1};
}

/* The error is Tukey and McLaughlin's: that of the mean, once the outer quarters are moved in. */
static bool trimmed_mean(const double *values, size_t count, struct lw_estimate *estimate)
{
    double *work = lw_sorted_copy(values, count);
    if (!work)
        return false;
    size_t cut = count / 4, kept = count - 2 * cut;
    *estimate = (struct lw_estimate){mean_of(work + cut, kept), NAN, NAN};
    if (count >= LW_FEWEST_SAMPLES) {
        double low = work[cut], high = work[count - 1 - cut];
        for (size_t i = 0; i < count; i++)
            work[i] = fmin(fmax(values[i], low), high);
        struct lw_estimate moved = correlated_mean(work, count);
        estimate->error =
            moved.error * sqrt((double)count * (double)(count - 1) / (double)(kept * (kept - 1)));
        estimate->freedom = fmin(moved.freedom, (double)kept - 1);
    }
    free(work);
    return true;
}

/* Each block has one vote, whatever its length. */
static bool mean_over_blocks(struct lw_samples samples, struct lw_estimate *estimate)
{
    double *votes = malloc(samples.count * sizeof *votes);
    bool ok = votes != NULL;
    size_t blocks = 0;
    for (size_t from = 0, end; ok && from < samples.count; from = end) {
        end = block_end(samples, from);
        struct lw_estimate vote = UNKNOWN;
        ok = trimmed_mean(samples.values + from, end - from, &vote);
        votes[blocks++] = vote.value;
    }
    if (ok) {
        estimate->value = mean_of(votes, blocks);
        if (!isnan(estimate->error)) {
            estimate->error = fmax(estimate->error, sqrt(plain_variance(votes, blocks)));
            estimate->freedom = (double)blocks - 1;
        }
    }
    free(votes);
    return ok;
}

bool lw_estimate_location(struct lw_samples samples, struct lw_estimate *estimate)
{
    *estimate = UNKNOWN;
    if (samples.count == 0)
        return true;
    return trimmed_mean(samples.values, samples.count, estimate) &&
           (!has_blocks(samples) || mean_over_blocks(samples, estimate));
}

/* `base` may be null. */
static bool locate_logs(struct lw_samples times, const double *base, struct lw_estimate *estimate)
{
    *estimate = UNKNOWN;
    double *logs = malloc((times.count + 1) * sizeof *logs);
    if (!logs)
        return false;
    for (size_t i = 0; i < times.count; i++)
        logs[i] =
            log(fmax(times.values[i], LEAST_TIME_NS) / (base ? fmax(base[i], LEAST_TIME_NS) : 1));
    times.values = logs;
    bool ok = lw_estimate_location(times, estimate);
    free(logs);
    return ok;
}

bool lw_estimate_log_time(struct lw_samples times, struct lw_estimate *estimate)
{
    return locate_logs(times, NULL, estimate);
}

bool lw_estimate_paired_ratio(struct lw_samples first, struct lw_samples second,
                              struct lw_estimate *estimate)
{
    size_t pairs = first.count < second.count ? first.count : second.count;
    return locate_logs((struct lw_samples){second.values, pairs, first.blocks}, first.values,
                       estimate);
}

bool lw_estimate_unpaired_ratio(struct lw_samples first, struct lw_samples second,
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

double lw_estimate_p_above(struct lw_estimate estimate, double bound)
{
    if (estimate.error == 0)
        return estimate.value > bound ? 0 : 1;
    return lw_student_tail((estimate.value - bound) / estimate.error, estimate.freedom);
}

double lw_estimate_p_nonzero(struct lw_estimate estimate)
{
    estimate.value = fabs(estimate.value);
    double one_side = lw_estimate_p_above(estimate, 0);
    return one_side > 0.5 ? 1 : 2 * one_side;
}

static struct lw_interval woodruff(struct lw_samples samples, const double *sorted, double *below,
                                   double alpha)
{
    double median = lw_sorted_quantile(sorted, samples.count, 0.5);
    for (size_t i = 0; i < samples.count; i++)
        below[i] = samples.values[i] == median ? 0.5 : samples.values[i] < median;
    struct lw_estimate share = correlated_mean(below, samples.count);
    share.value = 0.5;
    struct lw_interval ranks = lw_estimate_interval(share, alpha);
    return (struct lw_interval){lw_sorted_quantile(sorted, samples.count, ranks.low),
                                lw_sorted_quantile(sorted, samples.count, ranks.high)};
}

/* Woodruff's interval: the error of the share below the median, read back as two quantiles.
 * A few blocks can all lie on one side, so then it is at least as wide as theirs. */
bool lw_median_interval(struct lw_samples samples, double alpha, struct lw_interval *interval)
{
    *interval = (struct lw_interval){NAN, NAN};
    if (samples.count <= LW_FEWEST_SAMPLES) /* Five all miss the median once in 16. */
        return true;
    double *sorted = lw_sorted_copy(samples.values, samples.count);
    double *below = malloc(samples.count * sizeof *below);
    bool ok = sorted && below;
    if (ok)
        *interval = woodruff(samples, sorted, below, alpha);
    if (ok && has_blocks(samples)) {
        struct lw_estimate level;
        ok = lw_estimate_log_time(samples, &level);
        level.value = 0;
        double reach = exp(lw_estimate_interval(level, alpha).high);
        double median = lw_sorted_quantile(sorted, samples.count, 0.5);
        *interval = (struct lw_interval){fmin(interval->low, median / reach),
                                         fmax(interval->high, median * reach)};
    }
    free(below);
    free(sorted);
    return ok;
}
