/* The limits that rows are held to.
 * A warm-up, an ignored scope or one with a higher limit also adds to the rows around it. Those may
 * grow by that much more. */
#include "compare/steps.h"

#include <stdlib.h>

#define BIN_WIDTH 0.04 /* Of a histogram, which a p99 comes from. */

/* Of the scopes that are excused, within a row. */
struct growth {
    double steady_ns, first_ns;
    double whole_ns; /* The base's time in the scopes that they lie in. */
};

static bool has_self_time(const struct cli_row *row)
{
    return row->kind == CLI_ROW_SCOPE || row->kind == CLI_ROW_FIRST_CALL;
}

static bool is_excused(const struct cli_comparison *comparison, const struct cli_row *row)
{
    return row->is_warmup || row->role == CLI_ROLE_IGNORED ||
           row->own_limit > comparison->rules->fail_above;
}

static void add_growth(struct growth *growths, uint32_t into, const struct growth *part,
                       double whole_ns)
{
    if (into == LW_NO_INDEX)
        return;
    growths[into].steady_ns += part->steady_ns;
    growths[into].first_ns += part->first_ns;
    growths[into].whole_ns += whole_ns;
}

static void gather(const struct cli_comparison *comparison, uint32_t at, struct growth *growths,
                   const char *wall_name)
{
    const struct cli_row *row = &comparison->rows[at];
    struct growth *own = &growths[at];
    if (is_excused(comparison, row))
        *(row->kind == CLI_ROW_SCOPE ? &own->steady_ns : &own->first_ns) += cli_row_change(row);
    own->whole_ns = row->sides[CLI_BASE].total;
    add_growth(growths, row->parent, own, 0);
    if (row->kind != CLI_ROW_SCOPE)
        return;
    add_growth(growths, row->phase, own, own->whole_ns);
    if (row->is_in_named)
        add_growth(growths,
                   cli_find_row(comparison, CLI_ROW_NAMED, LW_NO_INDEX, row->candidate, row->name),
                   own, own->whole_ns);
    if (row->parent == LW_NO_INDEX)
        add_growth(
            growths,
            cli_find_row(comparison, CLI_ROW_PROGRAM, LW_NO_INDEX, row->candidate, wall_name), own,
            0);
}

/* A figure of many calls does not feel the first. */
static double share_of(const struct cli_row *row, const struct growth *growth)
{
    const struct cli_figures *base = &row->sides[CLI_BASE];
    bool is_whole = row->kind == CLI_ROW_PROGRAM;
    bool feels_first = is_whole || base->count <= (double)base->repeat_count;
    double share = (growth->steady_ns + (feels_first ? growth->first_ns : 0)) /
                   (is_whole ? base->value : growth->whole_ns);
    return isfinite(share) && share > 0 ? share : 0;
}

static void grant_allowance(struct cli_comparison *comparison, uint32_t at,
                            const struct growth *growths, const char *wall_name)
{
    struct cli_row *row = &comparison->rows[at];
    uint32_t holder = cli_row_is_of_calls(row) ? row->parent : at;
    if (row->kind == CLI_ROW_PROGRAM)
        holder = cli_find_row(comparison, row->kind, LW_NO_INDEX, row->candidate, wall_name);
    if (holder == LW_NO_INDEX)
        return;
    const struct cli_row *around = &comparison->rows[holder];
    row->allowance = share_of(around, &growths[holder]);
    if (holder == at || row->kind == CLI_ROW_PER_CALL)
        return;
    /* Nothing says how much of that growth is in a tail, or on how many cores it ran. */
    if (row->allowance > fmax(row->own_limit, CLI_LEAST_TESTED_SHARE) &&
        row->role != CLI_ROLE_MAIN) {
        row->role = CLI_ROLE_IGNORED;
        row->own_limit = NAN;
        row->allowance = 0;
    } else if (row->kind == CLI_ROW_PROGRAM && row->sides[CLI_BASE].value > 0) {
        row->allowance *= fmax(around->sides[CLI_BASE].value / row->sides[CLI_BASE].value, 1);
    }
}

/* A figure that moves in steps can agree with itself in every round, and still be a step off. */
static double step_of(const struct cli_row *row)
{
    if (row->kind == CLI_ROW_MEMORY)
        return 2 * CLI_RSS_GRAIN_BYTES / row->sides[CLI_BASE].value;
    return row->kind == CLI_ROW_P99 ? BIN_WIDTH : 0;
}

void cli_set_limits(struct cli_comparison *comparison)
{
    struct growth *growths = cli_zeroed(comparison->row_count, sizeof *growths);
    const char *wall_name = cli_keep(comparison, "wall time");
    for (uint32_t i = (uint32_t)comparison->row_count; i-- > 0;)
        if (has_self_time(&comparison->rows[i]))
            gather(comparison, i, growths, wall_name);
    for (uint32_t i = 0; i < comparison->row_count; i++) {
        struct cli_row *row = &comparison->rows[i];
        if (!has_self_time(row) && !isnan(row->own_limit) && !is_excused(comparison, row))
            grant_allowance(comparison, i, growths, wall_name);
        row->limit =
            isnan(row->own_limit) ? NAN : fmax(row->own_limit + row->allowance, step_of(row));
    }
    free(growths);
}
