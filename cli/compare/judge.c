/* Decides which rows can be tested, tests them together, and picks the headline. */
#include "cli/compare/steps.h"

#include <stdlib.h>
#include <string.h>

#define CHOOSE_ANOTHER "Choose another row with --by."
#define MORE_RUNS "Give each side 5 or more runs, with lapwing bench or with lapwing run --append."
#define MORE_STEPS "Trace 5 or more steps, or give --by a scope that ran that often."

static const struct cli_reason
    is_absent = {"only one side has it", "If it was renamed or removed on purpose, give it to "
                                         "--ignore or choose another row with --by."},
    ended_differently = {"the two did not exit with the same statuses", NULL},
    is_spoiled = {"a side did not run cleanly", NULL},
    ranks_differ = {"the sides hold different numbers of ranks", NULL},
    tokens_differ = {"the runs have different numbers of tokens",
                     "Give both sides the same, or choose rows, as with --only '*tokens/s'."},
    is_minor = {"it has under 1% of the time", CHOOSE_ANOTHER},
    is_regrouped = {"scopes under it were added or removed",
                    "Give it to --by, which counts those."},
    runs_differ = {"a phase ran a different number of times", CHOOSE_ANOTHER},
    is_more_often = {"it ran more often in the same time, so see its time per call",
                     "Give it to --by, which judges that."},
    is_zero = {"one side is 0", CHOOSE_ANOTHER}, is_negative = {"it is below 0", CHOOSE_ANOTHER},
    is_warmup = {"a warm-up is not tested", CHOOSE_ANOTHER},
    has_no_direction = {"neither --higher-is-better nor --lower-is-better names it",
                        "Give it to one of them."},
    varies = {"its calls vary too much for so few processes", MORE_RUNS},
    has_few_calls = {"it needs 500 calls on each side, from 5 or more runs or from one", MORE_RUNS},
    has_few_runs = {"it needs 5 measurements on each side", MORE_RUNS},
    steps_differ = {"the traces hold different numbers of steps", CHOOSE_ANOTHER},
    varies_in_trace = {"its runs vary too much",
                       "Trace more steps, or choose another row with --by."},
    has_few_calls_in_trace = {"it needs 500 calls on each side", "Trace more steps."},
    has_few_steps = {"it needs 5 runs on each side", MORE_STEPS},
    is_once_in_trace = {"a trace measures it only once",
                        "Give --by a scope that ran 5 or more times."};

static bool is_on_one_machine(const struct cli_comparison *comparison)
{
    for (size_t i = 0; i < comparison->setting_count; i++) {
        const struct cli_difference *setting = &comparison->settings[i];
        if (strcmp(setting->key, "host") == 0)
            return setting->values[CLI_BASE] == setting->values[CLI_NEW];
    }
    return true;
}

static bool statuses_differ(const struct cli_row *row)
{
    const struct cli_runs *base = row->sides[CLI_BASE].runs, *new = row->sides[CLI_NEW].runs;
    return base && new &&cli_row_is_in_both(row) &&
           (memcmp(base->statuses, new->statuses, sizeof base->statuses) != 0 ||
            base->failed * new->with_status != new->failed * base->with_status);
}

/* That holds for every row of the candidate. */
static void find_different_endings(struct cli_comparison *comparison)
{
    bool *differs = memory_zeroed(comparison->strings.count + 1, sizeof *differs);
    for (size_t i = 0; i < comparison->row_count; i++)
        differs[cli_owner_of(&comparison->rows[i])] |= statuses_differ(&comparison->rows[i]);
    for (size_t i = 0; i < comparison->row_count; i++)
        comparison->rows[i].ends_differently = differs[cli_owner_of(&comparison->rows[i])];
    free(differs);
}

/* Without a gate, two sides that were both ended by a signal, as servers are, can be compared. */
static bool is_unfit(const struct cli_comparison *comparison)
{
    bool base = comparison->sides[CLI_BASE].is_spoiled, new = comparison->sides[CLI_NEW].is_spoiled;
    return cli_rules_have_gate(comparison->rules) ? base || new : base != new;
}

static const struct cli_reason *why_plain_is_untested(const struct cli_row *row)
{
    for (int side = 0; side < CLI_SIDES && row->has_direction; side++)
        for (size_t i = 0; i < row->sides[side].repeat_count; i++)
            if (row->sides[side].repeats[i].value < 0)
                return &is_negative;
    return row->has_direction ? NULL : &has_no_direction;
}

static const struct cli_reason *why_untested(const struct cli_comparison *comparison,
                                             const struct cli_row *row)
{
    if (!cli_row_is_in_both(row))
        return row->kind == CLI_ROW_P99 ? &has_few_calls : &is_absent;
    if (row->ends_differently)
        return &ended_differently;
    if (is_unfit(comparison))
        return &is_spoiled;
    if (cli_ranks_differ(comparison) && cli_rules_have_gate(comparison->rules))
        return &ranks_differ;
    if (row->tokens_differ)
        return &tokens_differ;
    if (cli_row_is_plain(row))
        return why_plain_is_untested(row);
    if (row->is_warmup)
        return &is_warmup;
    if (row->is_minor)
        return &is_minor;
    if (row->is_regrouped)
        return &is_regrouped;
    if (row->is_more_often)
        return &is_more_often;
    if (comparison->runs_differ && row->kind == CLI_ROW_NAMED && cli_counts_differ(row))
        return &runs_differ;
    if (comparison->work_ratio != 1 && row->kind == CLI_ROW_PROGRAM)
        return &steps_differ;
    return row->sides[CLI_BASE].value == 0 || row->sides[CLI_NEW].value == 0 ? &is_zero : NULL;
}

/* Runs cannot be appended to a trace, so it has remedies of its own. */
static const struct cli_reason *lack_of_evidence(const struct cli_comparison *comparison,
                                                 const struct cli_row *row, bool is_too_wide)
{
    bool of_traces = cli_is_of_traces(comparison);
    if (is_too_wide)
        return of_traces ? &varies_in_trace : &varies;
    if (row->kind == CLI_ROW_P99)
        return of_traces ? &has_few_calls_in_trace : &has_few_calls;
    if (!of_traces)
        return &has_few_runs;
    return row->kind == CLI_ROW_PROGRAM ? &is_once_in_trace : &has_few_steps;
}

static struct lw_estimate estimate_row(const struct cli_comparison *comparison, struct cli_row *row,
                                       bool on_one_machine)
{
    row->untested = why_untested(comparison, row);
    struct lw_estimate change = {NAN, NAN, NAN};
    if (!row->untested)
        change = cli_estimate_change(comparison, row, on_one_machine);
    row->lacks_evidence = !row->untested && !(isfinite(change.error) && change.freedom > 0);
    if (row->lacks_evidence)
        row->untested = lack_of_evidence(comparison, row, isinf(change.error));
    if (!row->untested || row->untested == &ended_differently || row->untested == &is_spoiled ||
        row->untested == &tokens_differ)
        return change;
    double base = row->sides[CLI_BASE].value, new = row->sides[CLI_NEW].value;
    double ratio = base == new ? 1 : new / base;
    return (struct lw_estimate){cli_row_is_in_both(row) ? log(ratio) : NAN, NAN, NAN};
}

/* The row that a twin repeats. */
static uint32_t original_of(const struct cli_row *twin)
{
    return twin->kind == CLI_ROW_SCOPE ? twin->phase : twin->parent;
}

static bool shares_test(const struct cli_comparison *comparison, const struct cli_row *row)
{
    if (!row->is_twin || row->untested)
        return false;
    const struct cli_row *original = &comparison->rows[original_of(row)];
    return !original->untested && cli_row_is_gated(original) == cli_row_is_gated(row) &&
           !islessgreater(original->limit, row->limit);
}

static void test_row(struct cli_comparison *comparison, struct cli_row *row,
                     struct lw_estimate change, size_t tests)
{
    row->freedom = change.freedom;
    if (row->untested) {
        row->ratio = (struct lw_ratio){LW_VERDICT_INCONCLUSIVE, exp(change.value), NAN, NAN, NAN};
        return;
    }
    /* Bonferroni's correction gives intervals, so the gate agrees with what is shown. */
    row->ratio =
        lw_ratio_judge(change, 0, comparison->tolerance, LW_ALPHA / fmax((double)tests, 1));
    if (row->is_higher_better && row->ratio.verdict >= LW_VERDICT_FASTER)
        row->ratio.verdict =
            row->ratio.verdict == LW_VERDICT_FASTER ? LW_VERDICT_SLOWER : LW_VERDICT_FASTER;
    row->fails = cli_row_harm(row).low > row->limit;
    row->is_undecided = !row->fails && cli_row_harm(row).high > row->limit;
    comparison->failed += row->fails && !row->is_twin;
    comparison->undecided += row->is_undecided && !row->is_twin;
}

static void test_rows(struct cli_comparison *comparison)
{
    struct lw_estimate *changes = memory_zeroed(comparison->row_count, sizeof *changes);
    bool on_one_machine = is_on_one_machine(comparison);
    size_t all = 0;
    for (size_t i = 0; i < comparison->row_count; i++)
        changes[i] = estimate_row(comparison, &comparison->rows[i], on_one_machine);
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct cli_row *row = &comparison->rows[i];
        row->is_twin = shares_test(comparison, row);
        if (row->is_twin)
            changes[i] = changes[original_of(row)];
        all += !row->untested && !row->is_twin;
        comparison->tested += !row->untested && !row->is_twin && cli_row_is_gated(row);
    }
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct cli_row *row = &comparison->rows[i];
        test_row(comparison, row, changes[i], cli_row_is_gated(row) ? comparison->tested : all);
    }
    free(changes);
}

static bool has_fewer_slower_calls(const struct cli_comparison *comparison,
                                   const struct cli_row *row)
{
    const struct cli_figures *base = &row->sides[CLI_BASE], *new = &row->sides[CLI_NEW];
    return row->kind == CLI_ROW_PER_CALL && row->role != CLI_ROLE_IGNORED &&
           row->ratio.low > 1 + comparison->tolerance &&
           cli_mean_count(new) < CLI_FEWER_CALLS * cli_mean_count(base);
}

/* Time that was saved by leaving work out is no gain in speed. */
static void find_less_work(struct cli_comparison *comparison)
{
    bool *holds = memory_zeroed(comparison->row_count, sizeof *holds);
    bool *owner_holds = memory_zeroed(comparison->strings.count + 1, sizeof *owner_holds);
    for (size_t i = comparison->row_count; i-- > 0;) {
        const struct cli_row *row = &comparison->rows[i];
        if (!holds[i] && !has_fewer_slower_calls(comparison, row))
            continue;
        owner_holds[cli_owner_of(row)] = true;
        uint32_t phase = row->phase;
        if (phase != LW_NO_INDEX)
            holds[phase] = true;
        if (row->parent != LW_NO_INDEX)
            holds[row->parent] = true;
    }
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct cli_row *row = &comparison->rows[i];
        bool is_around = row->kind == CLI_ROW_PROGRAM    ? owner_holds[cli_owner_of(row)]
                         : row->kind == CLI_ROW_PER_CALL ? holds[row->parent]
                                                         : holds[i];
        row->does_less = is_around && row->ratio.verdict == LW_VERDICT_FASTER;
        if (row->does_less)
            row->ratio.verdict = LW_VERDICT_INCONCLUSIVE;
    }
    free(holds);
    free(owner_holds);
}

static double weight_of(const struct cli_row *row)
{
    const struct cli_figures *base = &row->sides[CLI_BASE];
    return row->kind == CLI_ROW_PROGRAM ? INFINITY : base->value * base->count;
}

/* The main rows come first: a time before a value, and then the worst. Without one, it is the timed
 * runs, or a row with evidence, and among those the wall time or the longest phase. */
static bool outranks(const struct cli_row *row, const struct cli_row *other)
{
    bool is_main = row->leads;
    if (is_main != other->leads)
        return is_main;
    if (cli_row_is_plain(row) != cli_row_is_plain(other))
        return !cli_row_is_plain(row);
    if (row->is_benchmark != other->is_benchmark)
        return row->is_benchmark;
    if (row->is_step != other->is_step)
        return row->is_step;
    if (row->ends_differently != other->ends_differently)
        return row->ends_differently;
    if (!row->untested != !other->untested)
        return !row->untested;
    if (is_main && (row->kind == CLI_ROW_SCOPE) != (other->kind == CLI_ROW_SCOPE))
        return other->kind == CLI_ROW_SCOPE;
    if (row->kind == CLI_ROW_DEVICE && other->kind == CLI_ROW_DEVICE)
        return row->ratio.ratio > other->ratio.ratio;
    if (is_main || row->is_benchmark)
        return cli_row_harm(row).low > cli_row_harm(other).low;
    return weight_of(row) > weight_of(other);
}

static const struct cli_row *find_headline(const struct cli_comparison *comparison, bool of_host)
{
    const struct cli_row *best = NULL;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct cli_row *row = &comparison->rows[i];
        bool is_time = (row->kind == CLI_ROW_PHASE && !row->is_warmup) ||
                       row->kind == CLI_ROW_PROGRAM ||
                       (row->is_step && row->kind == CLI_ROW_PER_CALL);
        if ((is_time || row->leads) && !(of_host && cli_row_is_of_gpu(row)) &&
            cli_row_is_in_both(row) && (!best || outranks(row, best)))
            best = row;
    }
    return best;
}

void cli_judge(struct cli_comparison *comparison)
{
    find_different_endings(comparison);
    test_rows(comparison);
    find_less_work(comparison);
    comparison->headline = find_headline(comparison, false);
    comparison->host_headline = find_headline(comparison, true);
}
