/* Brings the scopes of two runs to one amount of work, and weighs scopes and phases. */
#include "cli/compare/steps.h"

#include <stdlib.h>

#define MORE_CALLS 1.02

static void scale_to(struct cli_row *row, const struct cli_row *unit)
{
    double wanted = unit->is_of_model ? 1 : cli_mean_count(&unit->sides[CLI_BASE]);
    for (int side = 0; side < CLI_SIDES; side++) {
        const struct cli_figures *runs = &unit->sides[side];
        for (size_t i = 0; i < row->sides[side].repeat_count; i++) {
            struct cli_repeat *repeat = &row->sides[side].repeats[i];
            const struct cli_repeat *same = cli_find_repeat(runs, repeat->started_ns);
            repeat->value *= wanted / (same ? same->calls.count : cli_mean_count(runs));
        }
        if (unit->is_of_model && row != unit && runs->count > 0)
            row->sides[side].count /= runs->count;
    }
    row->scaled = !unit->is_of_model && cli_counts_differ(unit);
}

/* A scope's time is taken per call of its unit: the phase around it, or else the outermost scope
 * around it whose calls differ, such as a worker thread's request. */
static void scale_by_units(struct cli_comparison *comparison)
{
    uint32_t *units = memory_zeroed(comparison->row_count, sizeof *units);
    for (uint32_t i = 0; i < comparison->row_count; i++) {
        struct cli_row *row = &comparison->rows[i];
        if (row->kind != CLI_ROW_SCOPE)
            continue;
        units[i] = row->parent == LW_NO_INDEX ? LW_NO_INDEX : units[row->parent];
        if (row->is_of_model ||
            (cli_row_is_in_both(row) &&
             (row->phase != LW_NO_INDEX || (units[i] == LW_NO_INDEX && cli_counts_differ(row)))))
            units[i] = i;
        if (units[i] != LW_NO_INDEX)
            scale_to(row, &comparison->rows[units[i]]);
    }
    free(units);
}

void cli_scale_scopes(struct cli_comparison *comparison)
{
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        comparison->runs_differ |=
            row->kind == CLI_ROW_PHASE && !row->is_warmup && cli_counts_differ(row);
    }
    if (comparison->runs_differ)
        scale_by_units(comparison);
}

/* Deleting a scope's marks or moving it to another thread hands time to the caller, and adding
 * marks takes it away. Either would pass for a change in the caller. A renamed child does both, and
 * leaves the caller as it was. */
static void find_regrouped(struct cli_comparison *comparison)
{
    double *lost = memory_zeroed(comparison->row_count, sizeof *lost);
    for (size_t i = comparison->row_count; i-- > 0;) {
        struct cli_row *row = &comparison->rows[i];
        if (row->kind != CLI_ROW_SCOPE)
            continue;
        const struct cli_figures *base = &row->sides[CLI_BASE], *new = &row->sides[CLI_NEW];
        double change = cli_row_change(row);
        row->is_regrouped = change * lost[i] > 0 && fabs(change) < 2 * fabs(lost[i]);
        if (row->parent != LW_NO_INDEX && !cli_row_is_in_both(row))
            lost[row->parent] += base->total - new->total;
    }
    free(lost);
}

/* A loop that runs for a fixed time makes more calls once it is faster. Those of a scope that did
 * not change then add up to more, though nothing around it took longer. */
static void find_more_often(struct cli_comparison *comparison)
{
    const char *wall_name = cli_keep(comparison, CLI_WALL_TIME);
    for (size_t i = 0; i < comparison->row_count; i++) {
        if (comparison->rows[i].kind != CLI_ROW_PER_CALL)
            continue;
        struct cli_row *scope = &comparison->rows[comparison->rows[i].parent];
        const struct cli_figures *base = &scope->sides[CLI_BASE], *new = &scope->sides[CLI_NEW];
        if (scope->kind != CLI_ROW_SCOPE || scope->scaled ||
            !(cli_mean_count(new) > MORE_CALLS * cli_mean_count(base)))
            continue;
        const struct cli_row *around = cli_row_parent(comparison, scope);
        while (around && cli_counts_differ(around))
            around = cli_row_parent(comparison, around);
        uint32_t wall =
            cli_find_row(comparison, CLI_ROW_PROGRAM, LW_NO_INDEX, scope->candidate, wall_name);
        double growth = around ? around->sides[CLI_NEW].total - around->sides[CLI_BASE].total
                        : wall == LW_NO_INDEX ? NAN
                                              : cli_row_change(&comparison->rows[wall]);
        scope->is_more_often = cli_row_change(scope) > 0 && growth < cli_row_change(scope) / 2;
    }
}

void cli_weigh_scopes(struct cli_comparison *comparison)
{
    double(*sums)[CLI_SIDES] = memory_zeroed(comparison->strings.count + 1, sizeof *sums);
    for (size_t i = comparison->row_count; i-- > 0;) {
        struct cli_row *row = &comparison->rows[i];
        for (int side = 0; side < CLI_SIDES && row->kind == CLI_ROW_SCOPE; side++) {
            struct cli_figures *figures = &row->sides[side];
            figures->total += figures->value;
            sums[cli_owner_of(row)][side] += row->is_warmup ? 0 : figures->value;
            if (row->parent != LW_NO_INDEX)
                comparison->rows[row->parent].sides[side].total += figures->total;
        }
    }
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct cli_row *row = &comparison->rows[i];
        /* A small one that was asked for by name is minor only beside its own children. */
        row->is_minor = row->kind == CLI_ROW_SCOPE;
        for (int side = 0; side < CLI_SIDES; side++) {
            const struct cli_figures *figures = &row->sides[side];
            double whole = sums[cli_owner_of(row)][side];
            if (row->is_insisted_on && figures->total <= CLI_LEAST_TESTED_SHARE * whole)
                whole = figures->total;
            row->is_minor &= figures->value <= CLI_LEAST_TESTED_SHARE * whole;
        }
    }
    free(sums);
    find_regrouped(comparison);
    find_more_often(comparison);
}

static double phase_time(const struct cli_row *row, int side)
{
    return row->kind == CLI_ROW_PHASE && !row->is_warmup
               ? row->sides[side].value * row->sides[side].count
               : 0;
}

/* A brief phase shows mostly what the process before it left behind, such as free pages. */
void cli_weigh_phases(struct cli_comparison *comparison)
{
    double(*sums)[CLI_SIDES] = memory_zeroed(comparison->strings.count + 1, sizeof *sums);
    for (size_t i = 0; i < comparison->row_count; i++)
        for (int side = 0; side < CLI_SIDES; side++)
            sums[cli_owner_of(&comparison->rows[i])][side] +=
                phase_time(&comparison->rows[i], side);
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct cli_row *row = &comparison->rows[i];
        if (row->kind != CLI_ROW_PHASE || row->is_benchmark || row->is_insisted_on ||
            row->is_warmup)
            continue;
        row->is_minor = true;
        for (int side = 0; side < CLI_SIDES; side++)
            row->is_minor &=
                phase_time(row, side) <= CLI_LEAST_TESTED_SHARE * sums[cli_owner_of(row)][side];
    }
    free(sums);
}
