/* How sure a row's change is. The calls of one process share its luck, and runs made at one time
 * share the machine's state, so their own scatter is never the whole error. */
#include "compare/making.h"

#include <math.h>
#include <stdlib.h>

/* What runs that did not take turns cannot show: the least standard deviation, as a fraction, that
 * is assumed between two recordings of one program. docs/compare.md lists them. */
#define DRIFT_OVER_REPEATS 0.02
#define DRIFT_OF_ONE_PROCESS 0.04
#define DRIFT_OF_ONE_SCOPE 0.08
#define DRIFT_OF_MEMORY 0.01
#define DRIFT_OF_ONE_PEAK 0.05
#define DRIFT_FREEDOM 30

#define RSS_GRAIN_BYTES (128.0 * 1024) /* The kernel's counters lag by about this. */
#define IQR_OF_NORMAL 1.349
#define USUAL_REACH 3 /* Of an interval, in errors. */

enum {
    MOST_INDEPENDENT = 64 /* With more repeats, their correlation can be measured. */
};

static double *allocate_values(size_t count)
{
    double *values = malloc((count + 1) * sizeof *values);
    cli_require_memory(values != NULL);
    return values;
}

static double *repeat_values(const struct cli_figures *figures)
{
    double *values = allocate_values(figures->repeat_count);
    for (size_t i = 0; i < figures->repeat_count; i++)
        values[i] = figures->repeats[i].value;
    return values;
}

static struct lw_samples independent(const double *values, size_t count)
{
    static uint32_t own_blocks[MOST_INDEPENDENT];
    for (uint32_t i = 0; i < MOST_INDEPENDENT; i++)
        own_blocks[i] = i;
    return (struct lw_samples){values, count, count <= MOST_INDEPENDENT ? own_blocks : NULL};
}

static struct lw_estimate locate(struct lw_samples samples)
{
    struct lw_estimate estimate;
    cli_require_memory(lw_estimate_log_time(samples, &estimate));
    return estimate;
}

/* The standard deviation of the logarithms, from their quartiles. */
static double scatter(const double *values, size_t count)
{
    double *sorted = lw_sorted_copy(values, count);
    cli_require_memory(sorted != NULL);
    double range =
        lw_sorted_quantile(sorted, count, 0.75) / lw_sorted_quantile(sorted, count, 0.25);
    free(sorted);
    return isfinite(range) ? log(range) / IQR_OF_NORMAL : 0;
}

/* The error of a sum of calls, over its self time. A few long calls make it large, as they should:
 * they may be preemptions. Without them the sum would be far smaller, so its logarithm's error is
 * taken on the way down, and is infinite once the interval reaches 0. */
static struct lw_estimate from_calls(const struct cli_figures *figures, double log_value)
{
    double calls = 0, sum = 0, squares = 0;
    for (uint32_t i = 0; i < figures->calls.length; i++) {
        const struct lw_bin *bin = &figures->calls.bins[i];
        calls += (double)bin->count;
        sum += (double)bin->count * bin->value;
        squares += (double)bin->count * bin->value * bin->value;
    }
    if (calls < LW_FEWEST_SAMPLES || !(sum > 0))
        return (struct lw_estimate){log_value, NAN, NAN};
    double deviation = sqrt(fmax(squares - sum * sum / calls, 0) / (calls - 1));
    double self_share = figures->value / figures->total;
    double reach = USUAL_REACH * deviation * sqrt(calls) / sum / self_share;
    return (struct lw_estimate){log_value, -log1p(-fmin(reach, 1)) / USUAL_REACH, calls - 1};
}

/* The logarithm of one side's typical value. `drift` is how far that may lie from the level that
 * the same program would have had at another time. */
static struct lw_estimate estimate_side(const struct cli_row *row, int side, double *drift)
{
    const struct cli_figures *figures = &row->sides[side];
    double *values = repeat_values(figures);
    struct lw_estimate estimate = locate(independent(values, figures->repeat_count));
    double least = DRIFT_OVER_REPEATS, seen = scatter(values, figures->repeat_count);
    free(values);
    if (figures->repeat_count < LW_FEWEST_SAMPLES && row->kind == CLI_ROW_SCOPE) {
        estimate = from_calls(figures, estimate.value);
        least = DRIFT_OF_ONE_SCOPE;
    } else if (figures->repeat_count < LW_FEWEST_SAMPLES && figures->run_count > 0) {
        estimate = locate((struct lw_samples){figures->runs, figures->run_count, NULL});
        least = DRIFT_OF_ONE_PROCESS;
        seen = fmax(seen, scatter(figures->runs, figures->run_count));
    }
    if (row->kind == CLI_ROW_MEMORY)
        least = fmax(DRIFT_OF_MEMORY, RSS_GRAIN_BYTES / exp(estimate.value));
    /* One model has one process, whose peak has then held for several runs of the same input. */
    if (row->kind == CLI_ROW_MEMORY && row->is_of_model &&
        figures->repeat_count < LW_FEWEST_SAMPLES && figures->count >= LW_FEWEST_SAMPLES) {
        estimate = (struct lw_estimate){estimate.value, 0, DRIFT_FREEDOM};
        least = fmax(least, DRIFT_OF_ONE_PEAK);
    }
    *drift = fmax(least, seen);
    return estimate;
}

void cli_settle_values(struct cli_row *row)
{
    for (int side = 0; side < CLI_SIDES; side++) {
        double drift;
        double value = cli_row_is_in(row, side) ? exp(estimate_side(row, side, &drift).value) : 0;
        row->sides[side].value = round(value * 100) / 100;
    }
}

/* Takes the repeats of one side that started before the other side's next, and gives their mean. */
static double take_turn(const struct cli_row *row, int side, size_t *next, bool only_one)
{
    const struct cli_figures *own = &row->sides[side], *other = &row->sides[!side];
    double until =
        next[!side] < other->repeat_count ? other->repeats[next[!side]].started_ns : INFINITY;
    double sum = 0, count = 0;
    do {
        sum += own->repeats[next[side]++].value;
        count++;
    } while (!only_one && next[side] < own->repeat_count &&
             own->repeats[next[side]].started_ns < until);
    return sum / count;
}

/* A round is a turn of each side, in either order. Returns how many there are. */
static size_t form_rounds(const struct cli_row *row, double *const *values)
{
    const struct cli_figures *base = &row->sides[CLI_BASE], *new = &row->sides[CLI_NEW];
    size_t next[CLI_SIDES] = {0}, rounds = 0;
    for (; next[CLI_BASE] < base->repeat_count && next[CLI_NEW] < new->repeat_count; rounds++) {
        int first =
            new->repeats[next[CLI_NEW]].started_ns < base->repeats[next[CLI_BASE]].started_ns;
        size_t from = next[first];
        values[first][rounds] = take_turn(row, first, next, false);
        values[!first][rounds] = take_turn(row, !first, next, next[first] == from + 1);
    }
    return rounds;
}

/* Sides that took turns met the same drift, which their ratios then cancel. */
static bool estimate_paired(const struct cli_row *row, struct lw_estimate *estimate)
{
    double *values[CLI_SIDES] = {allocate_values(row->sides[CLI_BASE].repeat_count),
                                 allocate_values(row->sides[CLI_NEW].repeat_count)};
    size_t rounds = form_rounds(row, values);
    if (rounds >= LW_FEWEST_SAMPLES)
        cli_require_memory(lw_estimate_paired_ratio(
            independent(values[CLI_BASE], rounds), independent(values[CLI_NEW], rounds), estimate));
    free(values[CLI_BASE]);
    free(values[CLI_NEW]);
    return rounds >= LW_FEWEST_SAMPLES;
}

struct lw_estimate cli_estimate_change(struct cli_row *row, bool on_one_machine)
{
    struct lw_estimate change, sides[CLI_SIDES];
    row->paired = on_one_machine && estimate_paired(row, &change);
    if (row->paired)
        return change;
    double drifts[CLI_SIDES];
    for (int side = 0; side < CLI_SIDES; side++)
        sides[side] = estimate_side(row, side, &drifts[side]);
    change = lw_estimate_difference(sides[CLI_BASE], sides[CLI_NEW]);
    /* What the machine did during one side, it can have done before or after the other. */
    double larger = fmax(drifts[CLI_BASE], drifts[CLI_NEW]);
    struct lw_estimate drift = {0, hypot(larger, larger), DRIFT_FREEDOM};
    return lw_estimate_difference(drift, change);
}
