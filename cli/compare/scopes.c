/* Brings the scopes of two runs to one amount of work, and finds those behind a change. */
#include "compare/making.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_TESTED_SHARE 0.01
#define LEAST_CAUSE_SHARE 0.05
#define LEAST_UNPROVED_CHANGE 0.05 /* The causes of a smaller one would be noise. */

enum {
    MOST_CAUSES = 5
};

static int compare_starts(const void *left, const void *right)
{
    const struct cli_repeat *a = left;
    const struct cli_repeat *b = right;
    return (a->started_ns > b->started_ns) - (a->started_ns < b->started_ns);
}

/* The laps of a step, or the nodes of an operator, each added an entry for the same repeat. */
static void merge_laps(struct cli_figures *figures)
{
    if (figures->repeat_count == 0)
        return;
    qsort(figures->repeats, figures->repeat_count, sizeof *figures->repeats, compare_starts);
    struct cli_repeat *last = figures->repeats;
    for (const struct cli_repeat *at = last + 1; at < figures->repeats + figures->repeat_count;
         at++) {
        if (at->started_ns == last->started_ns) {
            last->value += at->value;
            last->count += at->count;
        } else {
            *++last = *at;
        }
    }
    figures->repeat_count = (size_t)(last - figures->repeats) + 1;
}

static bool counts_differ(const struct cli_row *row)
{
    for (int side = 0; side < CLI_SIDES && cli_row_is_in_both(row); side++)
        for (size_t i = 0; i < row->sides[side].repeat_count; i++)
            if (row->sides[side].repeats[i].count != row->sides[CLI_BASE].repeats->count)
                return true;
    return false;
}

static double mean_count(const struct cli_figures *figures)
{
    return figures->count / (double)figures->repeat_count;
}

static void scale_to(struct cli_row *row, const struct cli_row *unit)
{
    double wanted = unit->is_of_model ? 1 : mean_count(&unit->sides[CLI_BASE]);
    for (int side = 0; side < CLI_SIDES; side++) {
        const struct cli_figures *runs = &unit->sides[side];
        for (size_t i = 0; i < row->sides[side].repeat_count; i++) {
            struct cli_repeat *repeat = &row->sides[side].repeats[i];
            const struct cli_repeat *same =
                bsearch(repeat, runs->repeats, runs->repeat_count, sizeof *same, compare_starts);
            repeat->value *= wanted / (same ? same->count : mean_count(runs));
        }
        if (unit->is_of_model && row != unit && runs->count > 0)
            row->sides[side].count /= runs->count;
    }
    row->scaled = !unit->is_of_model && counts_differ(unit);
}

/* A scope's time is taken per call of its unit: the phase around it, or else the outermost scope
 * around it whose calls differ, such as a worker thread's request. */
static void scale_by_units(struct cli_comparison *comparison, const bool *is_phase_name)
{
    uint32_t *units = malloc(comparison->row_count * sizeof *units);
    cli_require_memory(units != NULL);
    for (uint32_t i = 0; i < comparison->row_count; i++) {
        struct cli_row *row = &comparison->rows[i];
        if (row->kind != CLI_ROW_SCOPE)
            continue;
        units[i] = row->parent == LW_NO_INDEX ? LW_NO_INDEX : units[row->parent];
        if (row->is_of_model ||
            (cli_row_is_in_both(row) && (is_phase_name[lw_strings_id(row->name)] ||
                                         (units[i] == LW_NO_INDEX && counts_differ(row)))))
            units[i] = i;
        if (units[i] != LW_NO_INDEX)
            scale_to(row, &comparison->rows[units[i]]);
    }
    free(units);
}

void cli_scale_scopes(struct cli_comparison *comparison)
{
    bool *is_phase_name = calloc(comparison->strings.count, sizeof *is_phase_name);
    cli_require_memory(is_phase_name != NULL);
    for (struct cli_row *row = comparison->rows; row < comparison->rows + comparison->row_count;
         row++) {
        if (row->kind == CLI_ROW_PHASE) {
            is_phase_name[lw_strings_id(row->name)] = true;
            comparison->runs_differ |= counts_differ(row);
        }
        for (int side = 0; side < CLI_SIDES && row->kind == CLI_ROW_SCOPE; side++)
            merge_laps(&row->sides[side]);
    }
    if (comparison->runs_differ)
        scale_by_units(comparison, is_phase_name);
    free(is_phase_name);
}

static size_t owner_of(const struct cli_row *row)
{
    return row->candidate ? lw_strings_id(row->candidate) + 1 : 0;
}

/* Deleting a scope's marks hands its time to the caller, and adding them takes it away. Either
 * would pass for a change in the caller. A renamed child does both, and leaves the caller as it
 * was. */
static void find_regrouped(struct cli_comparison *comparison)
{
    double *lost = calloc(comparison->row_count + 1, sizeof *lost);
    cli_require_memory(lost != NULL);
    for (size_t i = comparison->row_count; i-- > 0;) {
        struct cli_row *row = &comparison->rows[i];
        if (row->kind != CLI_ROW_SCOPE)
            continue;
        const struct cli_figures *base = &row->sides[CLI_BASE], *new = &row->sides[CLI_NEW];
        double change = cli_row_change(row);
        row->is_regrouped = fabs(change - lost[i]) < fabs(change) / 2;
        if (row->parent != LW_NO_INDEX && !cli_row_is_in_both(row))
            lost[row->parent] += base->total - new->total;
    }
    free(lost);
}

void cli_weigh_scopes(struct cli_comparison *comparison)
{
    double(*sums)[CLI_SIDES] = calloc(comparison->strings.count + 1, sizeof *sums);
    cli_require_memory(sums != NULL);
    for (size_t i = comparison->row_count; i-- > 0;) {
        struct cli_row *row = &comparison->rows[i];
        for (int side = 0; side < CLI_SIDES && row->kind == CLI_ROW_SCOPE; side++) {
            struct cli_figures *figures = &row->sides[side];
            figures->total += figures->value;
            sums[owner_of(row)][side] += figures->value;
            if (row->parent != LW_NO_INDEX)
                comparison->rows[row->parent].sides[side].total += figures->total;
        }
    }
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct cli_row *row = &comparison->rows[i];
        row->is_minor = row->kind == CLI_ROW_SCOPE;
        for (int side = 0; side < CLI_SIDES; side++)
            row->is_minor &=
                row->sides[side].value <= LEAST_TESTED_SHARE * sums[owner_of(row)][side];
    }
    free(sums);
    find_regrouped(comparison);
}

static double phase_time(const struct cli_row *row, int side)
{
    return row->kind == CLI_ROW_PHASE ? row->sides[side].value * row->sides[side].count : 0;
}

/* A brief phase shows mostly what the process before it left behind, such as free pages. */
void cli_weigh_phases(struct cli_comparison *comparison)
{
    double sums[CLI_SIDES] = {0};
    for (size_t i = 0; i < comparison->row_count; i++)
        for (int side = 0; side < CLI_SIDES; side++)
            sums[side] += phase_time(&comparison->rows[i], side);
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct cli_row *row = &comparison->rows[i];
        if (row->kind != CLI_ROW_PHASE || row->is_benchmark)
            continue;
        row->is_minor = true;
        for (int side = 0; side < CLI_SIDES; side++)
            row->is_minor &= phase_time(row, side) <= LEAST_TESTED_SHARE * sums[side];
    }
}

static int compare_shares(const void *left, const void *right)
{
    const struct cli_cause *a = left;
    const struct cli_cause *b = right;
    if (a->share != b->share)
        return a->share > b->share ? -1 : 1;
    return strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

/* 1 for a slowdown, -1 for a gain, and 0 with nothing to explain. */
static int direction_of(const struct cli_comparison *comparison)
{
    const struct cli_row *headline = comparison->headline;
    if (headline && headline->ratio.verdict == LW_VERDICT_FASTER)
        return -1;
    for (size_t i = 0; i < comparison->row_count; i++)
        if (comparison->rows[i].kind != CLI_ROW_MEMORY &&
            comparison->rows[i].ratio.verdict == LW_VERDICT_SLOWER)
            return 1;
    return headline &&
           headline->ratio.ratio > 1 + fmax(comparison->tolerance, LEAST_UNPROVED_CHANGE);
}

void cli_find_causes(struct cli_comparison *comparison)
{
    size_t names = comparison->strings.count;
    struct cli_cause *causes = comparison->causes = calloc(names, sizeof *causes);
    cli_require_memory(causes != NULL);
    const struct cli_row *headline = comparison->headline;
    const char *candidate = !headline               ? NULL
                            : headline->scope_owner ? headline->scope_owner
                                                    : headline->candidate;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        if (row->kind != CLI_ROW_SCOPE || (row->candidate && row->candidate != candidate))
            continue;
        struct cli_cause *cause = &causes[lw_strings_id(row->name)];
        cause->name = row->name;
        cause->change_ns += cli_row_change(row);
        for (int side = 0; side < CLI_SIDES; side++)
            cause->values[side] += row->sides[side].value;
    }
    double direction = direction_of(comparison), whole = 0;
    for (size_t i = 0; i < names; i++)
        whole += fmax(direction * causes[i].change_ns, 0);
    for (size_t i = 0; i < names && whole > 0; i++)
        causes[i].share = fmax(direction * causes[i].change_ns, 0) / whole;
    qsort(causes, names, sizeof *causes, compare_shares);
    /* A change that is spread thinly still names its largest part. */
    size_t count = whole > 0;
    while (count && count < MOST_CAUSES && count < names &&
           causes[count].share >= LEAST_CAUSE_SHARE)
        count++;
    comparison->cause_count = count;
}
