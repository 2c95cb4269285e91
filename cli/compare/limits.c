/* The limits that rows are held to. A warm-up, an ignored scope, one with a higher limit and a
 * benchmark's extra runs all add to the rows around them, which may grow by that much more. */
#include "cli/compare/steps.h"

#include <stdlib.h>

#define BIN_WIDTH 0.04 /* Of a histogram, which a p99 comes from. */
/* An outermost scope with this share of the wall time lasts as long as the rest of the program
 * does, like an idle thread's. It grows with that, and is no excuse for it. */
#define WHOLE_PROGRAM 0.9

/* What is excused within a row. */
struct growth {
    double steady_ns, first_ns;
    double cpu_ns;
    double whole_ns; /* The base's time in the scopes that it lies in. */
};

struct excuses {
    struct cli_comparison *comparison;
    struct growth *of_rows;
    struct growth *of_programs, *of_trials; /* For each candidate. */
    const char *wall_name;
    double kernels_share; /* What excused kernels added, over the base's busy time. */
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

static void add_growth(struct growth *sum, const struct growth *part, double whole_ns)
{
    sum->steady_ns += part->steady_ns;
    sum->first_ns += part->first_ns;
    sum->cpu_ns += part->cpu_ns;
    sum->whole_ns += whole_ns;
}

/* A phase knows its CPU time. A scope is taken to keep one core busy. */
static void settle_phase(const struct cli_comparison *comparison, const struct cli_row *scope,
                         struct growth *own)
{
    const struct cli_row *phase = &comparison->rows[scope->phase];
    bool has_extra_runs = phase->is_benchmark && cli_counts_differ(phase);
    if (has_extra_runs) {
        own->steady_ns = own->cpu_ns = cli_mean_calls(&scope->sides[CLI_NEW]).total -
                                       cli_mean_calls(&scope->sides[CLI_BASE]).total;
        own->first_ns = 0;
    }
    /* The phase of a benchmark of callbacks has the figures of single calls. */
    if (!(has_extra_runs || is_excused(comparison, scope)) || phase->name != scope->name)
        return;
    struct lw_calls base = cli_mean_calls(&phase->sides[CLI_BASE]),
                    new = cli_mean_calls(&phase->sides[CLI_NEW]);
    if (!isnan(new.self - base.self))
        own->cpu_ns = new.self - base.self;
    double readings_ns = fmax(new.count - base.count, 0) * LW_PHASE_RUN_COST_NS;
    own->steady_ns += readings_ns;
    own->cpu_ns += readings_ns;
}

/* How many threads or processes ran it side by side. A phase knows, and a scope's are taken to. */
static double overlap_of(const struct cli_comparison *comparison, const struct cli_row *root)
{
    struct lw_calls calls = cli_mean_calls(&root->sides[CLI_NEW]);
    const struct cli_row *phase =
        root->phase == LW_NO_INDEX ? NULL : &comparison->rows[root->phase];
    double phase_ns =
        phase && phase->name == root->name ? cli_mean_calls(&phase->sides[CLI_NEW]).total : 0;
    return fmax(phase_ns > 0 ? calls.total / phase_ns : calls.first_count, 1);
}

static void add_to_whole(struct excuses *excuses, const struct cli_row *root, struct growth own)
{
    const struct cli_comparison *comparison = excuses->comparison;
    if (!root->is_warmup)
        add_growth(&excuses->of_trials[cli_owner_of(root)], &own, own.whole_ns);
    uint32_t wall =
        cli_find_row(comparison, CLI_ROW_PROGRAM, LW_NO_INDEX, root->candidate, excuses->wall_name);
    if (wall == LW_NO_INDEX)
        return;
    bool lasts_throughout =
        is_excused(comparison, root) && !root->is_warmup && root->phase == LW_NO_INDEX;
    /* Under `lapwing run`, each process of a script is a repeat of its scopes. */
    double in_turn = fmax((double)root->sides[CLI_NEW].repeat_count /
                              fmax((double)comparison->rows[wall].sides[CLI_NEW].repeat_count, 1),
                          1);
    double threads = overlap_of(comparison, root) / in_turn;
    for (int side = 0; side < CLI_SIDES; side++)
        lasts_throughout &= root->sides[side].total / threads >
                            WHOLE_PROGRAM * comparison->rows[wall].sides[side].value;
    own.steady_ns /= threads;
    own.first_ns /= threads;
    own.cpu_ns *= in_turn;
    if (!lasts_throughout)
        add_growth(&excuses->of_programs[cli_owner_of(root)], &own, 0);
}

static void gather(struct excuses *excuses, uint32_t at)
{
    const struct cli_comparison *comparison = excuses->comparison;
    const struct cli_row *row = &comparison->rows[at];
    struct growth *own = &excuses->of_rows[at];
    if (is_excused(comparison, row)) {
        *(row->kind == CLI_ROW_SCOPE ? &own->steady_ns : &own->first_ns) += cli_row_change(row);
        own->cpu_ns += cli_row_change(row);
    }
    own->whole_ns = row->sides[CLI_BASE].total;
    if (row->is_in_named)
        add_growth(&excuses->of_rows[cli_find_row(comparison, CLI_ROW_NAMED, LW_NO_INDEX,
                                                  row->candidate, row->name)],
                   own, own->whole_ns);
    struct growth outward = *own;
    if (row->phase != LW_NO_INDEX) {
        add_growth(&excuses->of_rows[row->phase], own, own->whole_ns);
        settle_phase(comparison, row, &outward);
    }
    if (row->parent != LW_NO_INDEX)
        add_growth(&excuses->of_rows[row->parent], &outward, 0);
    else
        add_to_whole(excuses, row, outward);
}

static double allowance_of(const struct excuses *excuses, const struct cli_row *row)
{
    const struct cli_comparison *comparison = excuses->comparison;
    const struct cli_row *holder = cli_row_is_of_calls(row) ? &comparison->rows[row->parent] : row;
    const struct cli_figures *base = &holder->sides[CLI_BASE];
    const struct growth *growth = &excuses->of_rows[holder - comparison->rows];
    if (holder->kind == CLI_ROW_DEVICE)
        return excuses->kernels_share;
    if (holder->kind == CLI_ROW_PROGRAM) {
        growth = &excuses->of_programs[cli_owner_of(row)];
        return (holder->name == excuses->wall_name ? growth->steady_ns + growth->first_ns
                                                   : growth->cpu_ns) /
               base->value;
    }
    if (holder->is_of_trial)
        growth = &excuses->of_trials[holder->scope_owner && holder->candidate
                                         ? lw_strings_id(holder->scope_owner) + 1
                                         : cli_owner_of(holder)];
    /* A figure of many calls does not feel the first. */
    bool feels_first = base->count <= (double)base->repeat_count;
    return (growth->steady_ns + (feels_first ? growth->first_ns : 0)) / growth->whole_ns;
}

static double excused_kernels_share(const struct cli_comparison *comparison)
{
    double growth = 0, busy = 0;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        if (row->kind == CLI_ROW_KERNEL && is_excused(comparison, row))
            growth += cli_row_change(row);
        if (row->kind == CLI_ROW_DEVICE)
            busy += row->sides[CLI_BASE].value;
    }
    return growth / busy;
}

static void grant_allowance(const struct excuses *excuses, struct cli_row *row)
{
    double share = allowance_of(excuses, row);
    row->allowance = isfinite(share) && share > 0 ? share : 0;
    /* Nothing says how much of that growth is in a tail. */
    if (row->kind == CLI_ROW_P99 && row->role == CLI_ROLE_GATED &&
        row->allowance > fmax(row->own_limit, BIN_WIDTH)) {
        row->role = CLI_ROLE_IGNORED;
        row->own_limit = NAN;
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
    const char *wall_name = cli_keep(comparison, CLI_WALL_TIME);
    size_t owners = comparison->strings.count + 1;
    struct excuses excuses = {comparison,
                              memory_zeroed(comparison->row_count, sizeof(struct growth)),
                              memory_zeroed(owners, sizeof(struct growth)),
                              memory_zeroed(owners, sizeof(struct growth)),
                              wall_name,
                              excused_kernels_share(comparison)};
    for (uint32_t i = (uint32_t)comparison->row_count; i-- > 0;)
        if (has_self_time(&comparison->rows[i]))
            gather(&excuses, i);
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct cli_row *row = &comparison->rows[i];
        if (!has_self_time(row) && cli_row_is_gated(row) && !is_excused(comparison, row))
            grant_allowance(&excuses, row);
        row->limit =
            isnan(row->own_limit) ? NAN : fmax(row->own_limit + row->allowance, step_of(row));
    }
    free(excuses.of_rows);
    free(excuses.of_programs);
    free(excuses.of_trials);
}
