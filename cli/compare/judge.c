/* Decides which rows can be tested, tests them together, and picks the headline. */
#include "compare/making.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_on_one_machine(const struct cli_comparison *comparison)
{
    for (size_t i = 0; i < comparison->setting_count; i++) {
        const struct cli_setting *setting = &comparison->settings[i];
        if (strcmp(setting->key, "host") == 0)
            return setting->values[CLI_BASE] == setting->values[CLI_NEW];
    }
    return true;
}

static bool is_warmup(const struct cli_comparison *comparison, const struct cli_row *row)
{
    while (row->parent != LW_NO_INDEX)
        row = &comparison->rows[row->parent];
    return strcmp(row->name, "warmup") == 0;
}

static bool ends_differently(const struct cli_comparison *comparison, const struct cli_row *row)
{
    if (row->kind == CLI_ROW_MEMORY && row->parent != LW_NO_INDEX)
        row = &comparison->rows[row->parent];
    const struct cli_endings *base = &row->sides[CLI_BASE].endings,
                             *new = &row->sides[CLI_NEW].endings;
    return cli_row_is_in_both(row) &&
           (memcmp(base->statuses, new->statuses, sizeof base->statuses) != 0 ||
            base->failed * new->runs != new->failed * base->runs);
}

/* A base that kept no statuses may have failed as well. */
static bool has_broken(const struct cli_row *row)
{
    const struct cli_endings *base = &row->sides[CLI_BASE].endings;
    return base->runs > 0 && base->failed == 0 && row->sides[CLI_NEW].endings.failed > 0;
}

static const char *why_untested(const struct cli_comparison *comparison, const struct cli_row *row)
{
    if (!cli_row_is_in_both(row))
        return "only one side has it";
    if (row->ends_differently)
        return "the two did not exit with the same statuses";
    if (row->is_minor)
        return "it has under 1% of the time";
    if (row->is_regrouped)
        return "scopes under it were added or removed";
    if (row->kind == CLI_ROW_PROGRAM && comparison->runs_differ)
        return "the numbers of runs differ";
    if (row->sides[CLI_BASE].value == 0 || row->sides[CLI_NEW].value == 0)
        return "one side is 0";
    return is_warmup(comparison, row) ? "a warm-up is not tested" : NULL;
}

static struct lw_estimate estimate_row(const struct cli_comparison *comparison, struct cli_row *row,
                                       bool on_one_machine)
{
    row->ends_differently = ends_differently(comparison, row);
    row->untested = why_untested(comparison, row);
    struct lw_estimate change = {NAN, NAN, NAN};
    if (!row->untested)
        change = cli_estimate_change(row, on_one_machine);
    if (!row->untested && isinf(change.error))
        row->untested = "its calls vary too much for so few processes";
    if (!row->untested && !(isfinite(change.error) && change.freedom > 0))
        row->untested = "it needs 5 measurements on each side";
    if (!row->untested || row->ends_differently)
        return change;
    double ratio = row->sides[CLI_NEW].value / row->sides[CLI_BASE].value;
    return (struct lw_estimate){cli_row_is_in_both(row) ? log(ratio) : NAN, NAN, NAN};
}

static double weight_of(const struct cli_row *row)
{
    const struct cli_figures *base = &row->sides[CLI_BASE];
    return row->kind == CLI_ROW_PROGRAM ? INFINITY : base->value * base->count;
}

/* The timed runs come first, and of several candidates the worst. Then comes a row with evidence,
 * and among those the wall time or the longest phase. */
static bool outranks(const struct cli_row *row, const struct cli_row *other)
{
    if (row->is_benchmark != other->is_benchmark)
        return row->is_benchmark;
    if (row->ends_differently != other->ends_differently)
        return row->ends_differently;
    if (!row->untested != !other->untested)
        return !row->untested;
    if (row->is_benchmark)
        return row->ratio.low > other->ratio.low;
    return weight_of(row) > weight_of(other);
}

static const struct cli_row *find_headline(const struct cli_comparison *comparison)
{
    const struct cli_row *best = NULL;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        bool is_time = row->kind == CLI_ROW_PHASE ||
                       (row->kind == CLI_ROW_PROGRAM && !comparison->runs_differ);
        if (is_time && cli_row_is_in_both(row) && (!best || outranks(row, best)))
            best = row;
    }
    return best;
}

void cli_judge(struct cli_comparison *comparison)
{
    cli_scale_scopes(comparison);
    for (size_t i = 0; i < comparison->row_count; i++)
        cli_settle_values(&comparison->rows[i]);
    cli_weigh_scopes(comparison);
    cli_weigh_phases(comparison);

    struct lw_estimate *changes = malloc((comparison->row_count + 1) * sizeof *changes);
    cli_require_memory(changes != NULL);
    bool on_one_machine = is_on_one_machine(comparison);
    for (size_t i = 0; i < comparison->row_count; i++) {
        changes[i] = estimate_row(comparison, &comparison->rows[i], on_one_machine);
        comparison->tested += !comparison->rows[i].untested;
    }
    /* Bonferroni's correction gives intervals, so the gate agrees with what is shown. */
    double alpha = LW_ALPHA / fmax((double)comparison->tested, 1);
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct cli_row *row = &comparison->rows[i];
        if (row->untested)
            row->ratio =
                (struct lw_ratio){LW_VERDICT_INCONCLUSIVE, exp(changes[i].value), NAN, NAN, NAN};
        else
            row->ratio = lw_ratio_judge(changes[i], 0, comparison->tolerance, alpha);
        bool is_broken = !isnan(comparison->fail_above) && has_broken(row);
        row->fails = is_broken || row->ratio.low > 1 + comparison->fail_above;
        comparison->broken += is_broken;
        comparison->failed += row->fails;
        comparison->undecided += !row->fails && row->ratio.high > 1 + comparison->fail_above;
    }
    free(changes);
    comparison->headline = find_headline(comparison);
    cli_find_causes(comparison);
}
