/* The rows that come from a scope's or a stat's calls: the first one, the mean and the p99. */
#include "cli/compare/steps.h"

#include <stdlib.h>

#define COLD_FACTOR 1.5 /* A first call that takes this many of the later ones is set apart. */

enum {
    FEWEST_CALLS = 5, /* In a repeat, for a mean. */
    CALLS_FOR_P99 = 100
};

/* A phase that exit() left open has no run, but its scope knows how long it lasted. */
void cli_close_open_phases(struct cli_comparison *comparison)
{
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *scope = &comparison->rows[i];
        uint32_t phase = scope->phase;
        for (int side = 0; side < CLI_SIDES && phase != LW_NO_INDEX; side++) {
            struct cli_figures *figures = &comparison->rows[phase].sides[side];
            size_t count = figures->repeat_count ? 0 : scope->sides[side].repeat_count;
            for (const struct cli_repeat *at = scope->sides[side].repeats; count > 0; count--, at++)
                cli_add_repeat(figures, (struct cli_repeat){at->started_ns,
                                                            at->calls.total / at->calls.count,
                                                            {.count = at->calls.count}});
        }
    }
}

/* To the other steps it is a scope with no children. */
static void add_to_named(struct cli_figures *named, const struct cli_figures *scope)
{
    for (size_t i = 0; i < scope->repeat_count; i++) {
        struct cli_repeat repeat = scope->repeats[i];
        repeat.value = repeat.calls.self = repeat.calls.total;
        repeat.calls.first_self = repeat.calls.first_total;
        cli_add_repeat(named, repeat);
    }
    memory_require(lw_distribution_merge(&named->calls, &scope->calls));
    named->estimated |= scope->estimated;
}

/* --by takes a scope only where nothing else has that name, since a phase or a timer is one too. */
static uint64_t rules_for_scopes(const struct cli_comparison *comparison)
{
    uint64_t rules = comparison->is_of_models ? 0 : cli_rules_of_kind(comparison, CLI_RULE_BY);
    for (size_t i = 0; i < comparison->row_count; i++)
        if (comparison->rows[i].kind != CLI_ROW_SCOPE && comparison->rows[i].kind != CLI_ROW_SET)
            rules &= ~comparison->rows[i].direct_matches;
    return rules;
}

void cli_add_named_rows(struct cli_comparison *comparison)
{
    uint64_t rules = rules_for_scopes(comparison);
    size_t count = comparison->row_count;
    for (size_t i = 0; i < count && rules; i++) {
        const struct cli_row *scope = &comparison->rows[i],
                             *caller = cli_row_parent(comparison, scope);
        /* A recursive call is within the outer one. */
        uint64_t own = scope->direct_matches & rules & ~(caller ? caller->matches : 0);
        if (scope->kind != CLI_ROW_SCOPE || scope->is_warmup || !own)
            continue;
        uint32_t at =
            cli_place_row(comparison, CLI_ROW_NAMED, LW_NO_INDEX, scope->candidate, scope->name);
        struct cli_row *named = &comparison->rows[at];
        named->direct_matches |= comparison->rows[i].direct_matches;
        named->matches |= comparison->rows[i].matches;
        named->is_insisted_on = comparison->rows[i].is_in_named = true;
        for (int side = 0; side < CLI_SIDES; side++)
            add_to_named(&named->sides[side], &comparison->rows[i].sides[side]);
    }
    for (size_t i = count; i < comparison->row_count; i++)
        for (int side = 0; side < CLI_SIDES; side++)
            cli_merge_repeats(&comparison->rows[i].sides[side]);
}

/* The first calls and the later ones, of either self time or the whole. */
struct split {
    double first, later; /* The mean call. */
};

static struct split split_calls(const struct lw_calls *calls, bool of_self)
{
    double all = of_self ? calls->self : calls->total;
    double first = of_self ? calls->first_self : calls->first_total;
    double later = calls->count - calls->first_count;
    return (struct split){first / calls->first_count,
                          later > 0 ? fmax(all - first, 0) / later : all / calls->count};
}

/* Medians, so that one disturbed repeat does not decide. */
static struct split typical_split(const struct cli_figures *figures, bool of_self)
{
    double *values = memory_zeroed(figures->repeat_count, sizeof *values), medians[2];
    for (int is_later = 0; is_later < 2; is_later++) {
        for (size_t i = 0; i < figures->repeat_count; i++) {
            struct split split = split_calls(&figures->repeats[i].calls, of_self);
            values[i] = fmax(is_later ? split.later : split.first, 0);
        }
        memory_require(lw_quantile(values, figures->repeat_count, 0.5, &medians[is_later]));
    }
    free(values);
    return (struct split){medians[0], medians[1]};
}

/* Whether a first call takes `least_ns` more than the rest, on either side. */
static bool has_cold_call(const struct cli_row *row, bool of_self, double least_ns)
{
    bool is_cold = false;
    for (int side = 0; side < CLI_SIDES; side++) {
        struct lw_calls calls = cli_mean_calls(&row->sides[side]);
        if (!(calls.first_count > 0 && calls.count > calls.first_count))
            return false;
        struct split split = typical_split(&row->sides[side], of_self);
        is_cold |= split.first > COLD_FACTOR * split.later &&
                   (split.first - split.later) * calls.first_count >= least_ns;
    }
    return is_cold;
}

void cli_drop_longest_calls(struct cli_figures *figures, double count)
{
    for (uint32_t i = figures->calls.length; i-- > 0;) {
        double dropped = fmin(round(count), (double)figures->calls.bins[i].count);
        figures->calls.bins[i].count -= dropped < 0x1p63 ? (uint64_t)dropped : 0;
        count -= dropped;
    }
}

/* A cold call is among the longest. */
static void drop_cold_calls(struct cli_figures *figures)
{
    struct split split = typical_split(figures, false);
    if (split.first > COLD_FACTOR * split.later)
        cli_drop_longest_calls(figures,
                               cli_mean_calls(figures).first_count * (double)figures->repeat_count);
}

static struct cli_row *add_row(struct cli_comparison *comparison, uint32_t parent,
                               enum cli_row_kind kind, const char *name)
{
    uint32_t at = cli_place_row(comparison, kind, parent, comparison->rows[parent].candidate, name);
    for (int side = 0; side < CLI_SIDES; side++) {
        const struct cli_figures *from = &comparison->rows[parent].sides[side];
        comparison->rows[at].sides[side].estimated = from->estimated;
        if (kind != CLI_ROW_FIRST_CALL)
            memory_require(
                lw_distribution_merge(&comparison->rows[at].sides[side].calls, &from->calls));
    }
    return &comparison->rows[at];
}

static void set_first_call_apart(struct cli_comparison *comparison, uint32_t at)
{
    struct cli_row *first = add_row(comparison, at, CLI_ROW_FIRST_CALL, "first call");
    struct cli_row *row = &comparison->rows[at];
    bool is_stat = row->kind == CLI_ROW_DURATIONS;
    row->first_is_apart = true;
    first->is_warmup = cli_was_in_warmup(&row->sides[CLI_NEW], false);
    for (int side = 0; side < CLI_SIDES; side++) {
        for (size_t i = 0; i < row->sides[side].repeat_count; i++) {
            struct cli_repeat *repeat = &row->sides[side].repeats[i];
            struct split split = split_calls(&repeat->calls, !is_stat);
            cli_add_repeat(&first->sides[side],
                           (struct cli_repeat){repeat->started_ns,
                                               split.first,
                                               {.count = repeat->calls.first_count}});
            repeat->value = split.later * (is_stat ? 1 : repeat->calls.count);
        }
    }
}

static void add_per_call(struct cli_comparison *comparison, uint32_t at, bool has_cold,
                         bool is_twin)
{
    struct cli_row *mean =
        add_row(comparison, at, CLI_ROW_PER_CALL,
                comparison->rows[at].kind == CLI_ROW_KERNEL ? CLI_PER_RUN : "per call");
    mean->is_step = comparison->rows[at].is_step;
    mean->is_twin = is_twin;
    mean->first_is_apart = has_cold;
    for (int side = 0; side < CLI_SIDES; side++) {
        const struct cli_figures *figures = &comparison->rows[at].sides[side];
        for (size_t i = 0; i < figures->repeat_count; i++) {
            const struct lw_calls *calls = &figures->repeats[i].calls;
            double value = has_cold ? split_calls(calls, false).later : calls->total / calls->count;
            cli_add_repeat(&mean->sides[side], (struct cli_repeat){figures->repeats[i].started_ns,
                                                                   value,
                                                                   {.count = calls->count}});
        }
    }
}

/* The longest of a hundred calls stands for their p99, so repeats with fewer are taken together. */
static void pool_tails(struct cli_figures *into, const struct cli_repeat *repeats, size_t count,
                       double calls_in_each)
{
    size_t size = (size_t)fmin(fmax(round(CALLS_FOR_P99 / calls_in_each), 1), CALLS_FOR_P99);
    for (size_t from = 0; from + size <= count; from += size) {
        struct cli_repeat pool = {.started_ns = repeats[from].started_ns, .value = NAN};
        for (size_t i = from; i < from + size; i++) {
            pool.value = fmax(pool.value, repeats[i].calls.p99);
            pool.calls.count += repeats[i].calls.count;
        }
        cli_add_repeat(into, pool);
    }
}

static void pool_runs(struct cli_figures *into, const struct cli_figures *figures)
{
    struct cli_repeat *each = memory_zeroed(figures->runs->count, sizeof *each);
    for (size_t i = 0, repeat = 0, left = 0; i < figures->runs->count; i++, left--) {
        if (left == 0 && repeat < figures->repeat_count)
            left = (size_t)figures->repeats[repeat++].calls.count;
        each[i] = (struct cli_repeat){figures->repeats[repeat - 1].started_ns,
                                      .calls = {.count = 1, .p99 = figures->runs->values[i]}};
    }
    pool_tails(into, each, figures->runs->count, 1);
    free(each);
}

static void add_p99(struct cli_comparison *comparison, uint32_t at)
{
    for (int side = 0; side < CLI_SIDES; side++) {
        const struct cli_row *row = &comparison->rows[at];
        if (row->sides[side].count < CALLS_FOR_P99 ||
            (row->is_of_trial ? !row->sides[side].runs
                              : isnan(cli_mean_calls(&row->sides[side]).p99)))
            return;
    }
    struct cli_row *tail = add_row(comparison, at, CLI_ROW_P99, "p99");
    for (int side = 0; side < CLI_SIDES; side++) {
        const struct cli_figures *figures = &comparison->rows[at].sides[side];
        if (comparison->rows[at].is_of_trial)
            pool_runs(&tail->sides[side], figures);
        else
            pool_tails(&tail->sides[side], figures->repeats, figures->repeat_count,
                       cli_mean_calls(figures).count);
    }
}

static bool wants_per_call(const struct cli_row *row, bool has_children)
{
    struct lw_calls base = cli_mean_calls(&row->sides[CLI_BASE]),
                    new = cli_mean_calls(&row->sides[CLI_NEW]);
    double most = fmax(base.count, new.count);
    if (row->kind == CLI_ROW_DURATIONS || isnan(base.total + new.total))
        return false;
    if (row->kind == CLI_ROW_NAMED)
        return most > 1;
    bool is_phase = row->phase != LW_NO_INDEX;
    return most >= FEWEST_CALLS || row->is_step ||
           (has_children && !is_phase && !cli_counts_differ(row));
}

/* `least_ns` is the share of the time that makes a row worth testing. */
static void add_rows_of(struct cli_comparison *comparison, uint32_t at, double least_ns,
                        bool has_children)
{
    struct cli_row *row = &comparison->rows[at];
    bool is_scope = row->kind == CLI_ROW_SCOPE;
    if (is_scope && !row->is_insisted_on) {
        struct lw_calls base = cli_mean_calls(&row->sides[CLI_BASE]),
                        new = cli_mean_calls(&row->sides[CLI_NEW]);
        if (fmax(fmax(base.total, base.self), fmax(new.total, new.self)) <= least_ns)
            return;
    }
    least_ns = is_scope && !row->is_insisted_on ? least_ns : 0;
    bool has_cold = has_cold_call(row, false, least_ns);
    bool has_cold_self =
        row->kind == CLI_ROW_DURATIONS ? has_cold : has_cold_call(row, true, least_ns);
    bool is_twin = !has_children && !cli_counts_differ(row);
    for (int side = 0; side < CLI_SIDES && has_cold; side++)
        drop_cold_calls(&row->sides[side]);
    bool has_own_rows = !row->is_in_named; /* Adding one moves `row`. */
    if (has_own_rows && wants_per_call(row, has_children))
        add_per_call(comparison, at, has_cold, is_twin);
    if (has_own_rows)
        add_p99(comparison, at);
    if (has_cold_self)
        set_first_call_apart(comparison, at);
}

void cli_add_call_rows(struct cli_comparison *comparison)
{
    size_t count = comparison->row_count;
    double *sums = memory_zeroed(comparison->strings.count + 1, sizeof *sums);
    bool *has_children = memory_zeroed(count, sizeof *has_children);
    for (const struct cli_row *row = comparison->rows; row < comparison->rows + count; row++) {
        if (row->kind != CLI_ROW_SCOPE || row->is_warmup)
            continue;
        sums[cli_owner_of(row)] += cli_mean_calls(&row->sides[CLI_BASE]).self;
        if (row->parent != LW_NO_INDEX)
            has_children[row->parent] = true;
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        if (!cli_row_is_in_both(row) || row->is_warmup || row->is_of_tokens)
            continue;
        /* Its phase has the same figure. */
        comparison->rows[i].is_twin = row->phase != LW_NO_INDEX && !has_children[i] &&
                                      !cli_counts_differ(row) &&
                                      cli_mean_count(&row->sides[CLI_BASE]) == 1;
        if (row->is_of_trial)
            add_p99(comparison, i);
        else if (row->count_changed)
            add_per_call(comparison, i, false, false);
        else if (row->kind == CLI_ROW_NAMED || row->kind == CLI_ROW_DURATIONS ||
                 (row->kind == CLI_ROW_SCOPE && !comparison->is_of_models))
            add_rows_of(comparison, i, CLI_LEAST_TESTED_SHARE * sums[cli_owner_of(row)],
                        has_children[i]);
    }
    free(has_children);
    free(sums);
}
