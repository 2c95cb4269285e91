/* How sure a row's change is. The calls of one process share its luck, and runs made at one time
 * share the machine's state, so their own scatter is never the whole error. */
#include "cli/compare/steps.h"

#include <math.h>
#include <stdlib.h>

/* What runs that did not take turns cannot show: the least standard deviation, as a fraction, that
 * is assumed between two recordings of one program. docs/compare.md lists them. */
#define DRIFT_OVER_REPEATS 0.02
#define DRIFT_OF_ONE_PROCESS 0.04
#define DRIFT_OF_ONE_SCOPE 0.08
#define DRIFT_OF_A_KERNEL 0.03
#define DRIFT_OF_A_TAIL 0.12
#define DRIFT_OF_A_WAIT 0.12
#define DRIFT_OF_MEMORY 0.01
#define DRIFT_OF_ONE_PEAK 0.05
#define DRIFT_FREEDOM 30

#define LARGEST_PLAIN 1e9 /* Plain values are scaled to this, since times have a least. */
#define IQR_OF_NORMAL 1.349
#define USUAL_REACH 3 /* Of an interval, in errors. */

enum {
    FEWEST_FOR_TAIL = 500,
    MOST_INDEPENDENT = 64 /* With more repeats, their correlation can be measured. */
};

static double scale_of(const struct cli_row *row)
{
    double largest = 0;
    for (int side = 0; side < CLI_SIDES && cli_row_is_plain(row); side++)
        for (size_t i = 0; i < row->sides[side].repeat_count; i++)
            largest = fmax(largest, row->sides[side].repeats[i].value);
    return isnormal(LARGEST_PLAIN / largest) ? LARGEST_PLAIN / largest : 1;
}

static double *repeat_values(const struct cli_figures *figures, double scale)
{
    double *values = memory_zeroed(figures->repeat_count, sizeof *values);
    for (size_t i = 0; i < figures->repeat_count; i++)
        values[i] = figures->repeats[i].value * scale;
    return values;
}

static struct lw_observations independent(const double *values, size_t count)
{
    static uint32_t own_blocks[MOST_INDEPENDENT];
    for (uint32_t i = 0; i < MOST_INDEPENDENT; i++)
        own_blocks[i] = i;
    return (struct lw_observations){values, count, count <= MOST_INDEPENDENT ? own_blocks : NULL};
}

static struct lw_estimate locate(struct lw_observations observed)
{
    struct lw_estimate estimate;
    memory_require(lw_estimate_log_time(observed, &estimate));
    return estimate;
}

/* The standard deviation of the logarithms, from their quartiles. */
static double scatter(const double *values, size_t count)
{
    double *sorted = lw_sorted_copy(values, count);
    memory_require(sorted != NULL);
    double range =
        lw_sorted_quantile(sorted, count, 0.75) / lw_sorted_quantile(sorted, count, 0.25);
    free(sorted);
    return isfinite(range) ? log(range) / IQR_OF_NORMAL : 0;
}

/* The error of a sum of calls, over its self time. A few long calls make it large, as they should:
 * they may be preemptions. Without them the sum would be far smaller, so its logarithm's error is
 * taken on the way down, and is infinite once the interval reaches 0. */
static struct lw_estimate from_calls(const struct cli_figures *figures, double self_share,
                                     double log_value)
{
    double calls = 0, sum = 0, squares = 0;
    for (uint32_t i = 0; i < figures->calls.length; i++) {
        const struct lw_bin *bin = &figures->calls.bins[i];
        calls += (double)bin->count;
        sum += (double)bin->count * bin->value;
        squares += (double)bin->count * bin->value * bin->value;
    }
    if (calls < LW_FEWEST_OBSERVATIONS || !(sum > 0))
        return (struct lw_estimate){log_value, NAN, NAN};
    double deviation = sqrt(fmax(squares - sum * sum / calls, 0) / (calls - 1));
    double reach = USUAL_REACH * deviation * sqrt(calls) / sum / self_share;
    return (struct lw_estimate){log_value, -log1p(-fmin(reach, 1)) / USUAL_REACH, calls - 1};
}

/* The error of a p99 follows from how far its rank may be off. */
static struct lw_estimate from_tail(const struct cli_figures *figures, double log_value)
{
    if (figures->count < FEWEST_FOR_TAIL || figures->calls.length == 0)
        return (struct lw_estimate){log_value, NAN, NAN};
    double reach = 2 * sqrt(0.99 * 0.01 / figures->count);
    double range = lw_distribution_quantile(&figures->calls, 0.99 + reach) /
                   lw_distribution_quantile(&figures->calls, 0.99 - reach);
    return (struct lw_estimate){log_value, log(range) / 4, fmax(figures->count / 100 - 1, 1)};
}

static bool has_runs(const struct cli_figures *figures)
{
    return figures->runs && figures->runs->count > 0;
}

/* The error of the kernels' time together stands for that of a GPU's busy time. A kernel with too
 * few runs to tell may be off by as much as a run lasts, and most of the time must be in others. */
static struct lw_estimate from_kernels(const struct cli_comparison *comparison, int side,
                                       double log_value)
{
    double variance = 0, unmeasured = 0, whole = cli_kernels_time(comparison, side);
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_figures *runs = &comparison->rows[i].sides[side];
        if (comparison->rows[i].kind != CLI_ROW_KERNEL || !(runs->value > 0))
            continue;
        double error = from_calls(runs, 1, 0).error;
        unmeasured += isnan(error) ? runs->value : 0;
        variance += pow(runs->value * (isfinite(error) ? error : 1 / sqrt(runs->count)), 2);
    }
    double error = sqrt(variance * (double)comparison->sides[side].device_count) / whole;
    return (struct lw_estimate){log_value, unmeasured < whole / 2 ? error : NAN, DRIFT_FREEDOM};
}

/* A kernel that computes depends on the GPU's clock. A collective or a copy waits for other ranks
 * or for the host, as a scope does. */
static double drift_of_work(const struct cli_row *kernel)
{
    return kernel->work == LW_WORK_COMMUNICATION || kernel->work == LW_WORK_COPY
               ? DRIFT_OF_ONE_SCOPE
               : DRIFT_OF_A_KERNEL;
}

static double drift_of_busy_time(const struct cli_comparison *comparison, int side)
{
    double sum = 0;
    for (size_t i = 0; i < comparison->row_count; i++)
        if (comparison->rows[i].kind == CLI_ROW_KERNEL)
            sum += drift_of_work(&comparison->rows[i]) * comparison->rows[i].sides[side].value;
    return sum / cli_kernels_time(comparison, side);
}

/* With few repeats, it looks inside them. */
static struct lw_estimate from_within(const struct cli_comparison *comparison,
                                      const struct cli_row *row, int side, double log_value,
                                      double *drift)
{
    const struct cli_figures *figures = &row->sides[side];
    if (has_runs(figures)) {
        *drift = fmax(row->kind == CLI_ROW_MEMORY ? DRIFT_OF_MEMORY : DRIFT_OF_ONE_PROCESS,
                      scatter(figures->runs->values, figures->runs->count));
        struct lw_estimate of_runs =
            locate((struct lw_observations){figures->runs->values, figures->runs->count, NULL});
        of_runs.value += log(scale_of(row)); /* As the other side's repeats may be. */
        return of_runs;
    }
    /* One model has one process, whose peak has then held for several runs of the same input. */
    if (row->kind == CLI_ROW_MEMORY && row->is_of_model &&
        figures->count >= LW_FEWEST_OBSERVATIONS) {
        *drift = DRIFT_OF_ONE_PEAK;
        return (struct lw_estimate){log_value, 0, DRIFT_FREEDOM};
    }
    if (row->kind == CLI_ROW_DEVICE) {
        *drift = drift_of_busy_time(comparison, side);
        return from_kernels(comparison, side, log_value);
    }
    const struct cli_row *holder = cli_row_is_of_calls(row) ? cli_row_parent(comparison, row) : row;
    *drift = holder->kind == CLI_ROW_KERNEL ? drift_of_work(holder) : DRIFT_OF_ONE_SCOPE;
    if (row->kind == CLI_ROW_P99)
        return from_tail(figures, log_value);
    return from_calls(figures, row->kind == CLI_ROW_SCOPE ? figures->value / figures->total : 1,
                      log_value);
}

/* The logarithm of one side's typical value. `drift` is how far that may lie from the level that
 * the same program would have had at another time. */
static struct lw_estimate estimate_side(const struct cli_comparison *comparison,
                                        const struct cli_row *row, int side, double *drift)
{
    const struct cli_figures *figures = &row->sides[side];
    double *values = repeat_values(figures, scale_of(row));
    struct lw_estimate estimate = locate(independent(values, figures->repeat_count));
    double least = row->kind == CLI_ROW_MEMORY ? DRIFT_OF_MEMORY : DRIFT_OVER_REPEATS;
    double seen = scatter(values, figures->repeat_count);
    free(values);
    if (figures->repeat_count < LW_FEWEST_OBSERVATIONS)
        estimate = from_within(comparison, row, side, estimate.value, &least);
    if (row->kind == CLI_ROW_MEMORY)
        least = fmax(least, CLI_RSS_GRAIN_BYTES / exp(estimate.value));
    *drift = fmax(row->kind == CLI_ROW_P99 ? DRIFT_OF_A_TAIL : least, seen);
    return estimate;
}

static double typical_value(const struct cli_row *row, int side)
{
    const struct cli_figures *figures = &row->sides[side];
    if (figures->repeat_count == 1 && !has_runs(figures))
        return figures->repeats->value;
    bool of_runs = figures->repeat_count < LW_FEWEST_OBSERVATIONS && has_runs(figures);
    double *values = repeat_values(figures, 1);
    struct lw_observations observed =
        of_runs ? (struct lw_observations){figures->runs->values, figures->runs->count, NULL}
                : independent(values, figures->repeat_count);
    struct lw_estimate level;
    /* A rate of tokens is the inverse of a time, and its typical value must agree with that. */
    if (cli_row_is_plain(row) && !row->is_of_tokens)
        memory_require(lw_estimate_location(observed, &level));
    else
        level.value = exp(locate(observed).value);
    free(values);
    return level.value;
}

void cli_settle_values(struct cli_row *row)
{
    for (int side = 0; side < CLI_SIDES; side++) {
        double value = cli_row_is_in(row, side) ? typical_value(row, side) : 0;
        row->sides[side].value = cli_row_is_plain(row) ? value : round(value * 100) / 100;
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
static bool estimate_paired(const struct cli_comparison *comparison, const struct cli_row *row,
                            struct lw_estimate *estimate)
{
    double *values[CLI_SIDES] = {memory_zeroed(row->sides[CLI_BASE].repeat_count, sizeof(double)),
                                 memory_zeroed(row->sides[CLI_NEW].repeat_count, sizeof(double))};
    size_t rounds = form_rounds(row, values);
    double scale = scale_of(row);
    struct lw_observations observed[CLI_SIDES];
    for (int side = 0; side < CLI_SIDES; side++) {
        for (size_t i = 0; i < rounds; i++)
            values[side][i] *= scale;
        observed[side] = independent(values[side], rounds);
        if (comparison->is_of_one_benchmark && comparison->repeats_are_runs &&
            row->kind != CLI_ROW_P99)
            observed[side].blocks = NULL; /* So that a stall is trimmed, however few the rounds. */
    }
    if (rounds >= LW_FEWEST_OBSERVATIONS)
        memory_require(lw_estimate_shuffled_ratio(observed[CLI_BASE], observed[CLI_NEW], estimate));
    free(values[CLI_BASE]);
    free(values[CLI_NEW]);
    return rounds >= LW_FEWEST_OBSERVATIONS;
}

/* The nth run of each side was made in the nth round. */
static bool estimate_by_round(const struct cli_comparison *comparison, const struct cli_row *row,
                              struct lw_estimate *estimate)
{
    const struct cli_runs *base = row->sides[CLI_BASE].runs, *new = row->sides[CLI_NEW].runs;
    if (!comparison->is_of_one_benchmark || !row->is_of_trial || !base || !new ||
        base->count != new->count)
        return false;
    memory_require(lw_estimate_shuffled_ratio(
        (struct lw_observations){base->values, base->count, base->blocks},
        (struct lw_observations){new->values, new->count, NULL}, estimate));
    return true;
}

struct lw_estimate cli_estimate_change(const struct cli_comparison *comparison, struct cli_row *row,
                                       bool on_one_machine)
{
    struct lw_estimate change, sides[CLI_SIDES];
    bool has_dates =
        !comparison->sides[CLI_BASE].is_undated && !comparison->sides[CLI_NEW].is_undated;
    row->paired = estimate_by_round(comparison, row, &change) ||
                  (on_one_machine && has_dates && estimate_paired(comparison, row, &change));
    if (row->paired)
        return change;
    double drifts[CLI_SIDES];
    for (int side = 0; side < CLI_SIDES; side++)
        sides[side] = estimate_side(comparison, row, side, &drifts[side]);
    change = lw_estimate_difference(sides[CLI_BASE], sides[CLI_NEW]);
    /* What the machine did during one side, it can have done before or after the other. */
    double larger = fmax(drifts[CLI_BASE], drifts[CLI_NEW]);
    if (comparison->repeats_are_runs && row->kind != CLI_ROW_MEMORY)
        larger = fmax(larger, DRIFT_OF_ONE_PROCESS);
    struct lw_estimate drift = {0, hypot(larger, larger), DRIFT_FREEDOM};
    return lw_estimate_difference(drift, change);
}

/* Samples are added up over the runs, so only the program's whole time shows how those scatter. */
struct lw_estimate cli_drift_of_functions(struct cli_comparison *comparison,
                                          enum cli_measure measure)
{
    uint32_t whole =
        cli_find_row(comparison, CLI_ROW_PROGRAM, LW_NO_INDEX, NULL,
                     cli_keep(comparison, measure == CLI_CPU ? CLI_CPU_TIME : CLI_WALL_TIME));
    double drift = 0;
    for (int side = 0; side < CLI_SIDES; side++) {
        bool has_few = comparison->functions.sides[side].runs < LW_FEWEST_OBSERVATIONS;
        drift = fmax(drift, measure == CLI_BLOCKED ? DRIFT_OF_A_WAIT
                            : has_few              ? DRIFT_OF_ONE_SCOPE
                                                   : DRIFT_OF_ONE_PROCESS);
        if (whole == LW_NO_INDEX || !cli_row_is_in(&comparison->rows[whole], side))
            continue;
        const struct cli_figures *figures = &comparison->rows[whole].sides[side];
        double *values = repeat_values(figures, 1);
        drift = fmax(drift, scatter(values, figures->repeat_count));
        free(values);
    }
    return (struct lw_estimate){0, drift, DRIFT_FREEDOM};
}
