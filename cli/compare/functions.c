/* Finds the sampled functions whose time changed by more than sampling and drift can explain. */
#include "cli/compare/steps.h"

#include "stats/student.h"

#include <string.h>

#define NORMAL_FREEDOM 1e6
#define MOST_UNEXPLAINED_GAP 0.25

/* The tests of one measure. */
struct trial {
    const struct cli_samples *sides;
    enum cli_measure measure;
    double drift;                 /* A standard deviation between recordings, as a fraction. */
    double sampling_reach, reach; /* In errors: without drift, and with it. */
    bool looks_at_others;
};

static double whole_of(const struct trial *trial, int side)
{
    return trial->sides[side].whole_ns[trial->measure];
}

/* Of a side's figure, if the truth is `ns`. The CPU time of the whole is exact, and only its
 * division among functions is left to chance. */
static double variance_at(const struct trial *trial, int side, double ns)
{
    double sample_ns = trial->sides[side].sample_ns[trial->measure];
    double elsewhere = trial->measure == CLI_CPU ? fmax(1 - ns / whole_of(trial, side), 0) : 1;
    return sample_ns * (ns * elsewhere + sample_ns);
}

/* Of new less `factor` times base. A count of 0 or 1 has hardly any error of its own, so it is at
 * least what both sides would have at their mean. */
static double sampling_variance(const struct trial *trial, const double *values, double factor)
{
    double mean = (values[CLI_BASE] + values[CLI_NEW]) / (1 + factor), square = factor * factor;
    return fmax(square * variance_at(trial, CLI_BASE, values[CLI_BASE]) +
                    variance_at(trial, CLI_NEW, values[CLI_NEW]),
                square * variance_at(trial, CLI_BASE, mean) +
                    variance_at(trial, CLI_NEW, factor * mean));
}

static bool passes_sampling(const struct trial *trial, const double *values, double factor)
{
    return fabs(values[CLI_NEW] - factor * values[CLI_BASE]) >
           trial->sampling_reach * sqrt(sampling_variance(trial, values, factor));
}

static bool passes_drift(const struct trial *trial, const double *values, double drift)
{
    double drift_ns = drift * hypot(values[CLI_BASE], values[CLI_NEW]);
    return fabs(values[CLI_NEW] - values[CLI_BASE]) >
           trial->reach * hypot(sqrt(sampling_variance(trial, values, 1)), drift_ns);
}

static double whole_ratio(const struct trial *trial)
{
    return whole_of(trial, CLI_NEW) / whole_of(trial, CLI_BASE);
}

/* Choosing by the sum of both sides favours no change, so only these count as tests. */
static bool is_tested(const struct cli_functions *functions, const struct cli_function *function,
                      enum cli_measure measure)
{
    double own = 0, whole = 0;
    for (int side = 0; side < CLI_SIDES; side++) {
        const double *whole_ns = functions->sides[side].whole_ns;
        own += function->times[measure].values[side];
        whole += whole_ns[CLI_CPU] + (measure == CLI_BLOCKED ? whole_ns[CLI_BLOCKED] : 0);
    }
    return !function->is_left_out &&
           own > (function->is_named ? 0 : CLI_LEAST_TESTED_SHARE * whole);
}

/* With few runs, the only sign of a busier machine is that other functions moved the same way. It
 * slows each by a factor of its own, so this is the mean square of theirs, weighted by time. */
static double drift_of_others(const struct cli_functions *functions, const struct trial *trial,
                              const struct cli_function_time *own)
{
    double squares = 0, weights = 0;
    for (size_t i = 0; i < functions->count && trial->looks_at_others; i++) {
        const struct cli_function_time *other = &functions->list[i].times[trial->measure];
        double weight = fmin(other->values[CLI_BASE], other->values[CLI_NEW]);
        if (other == own || !(weight > 0) || functions->list[i].is_named)
            continue;
        weights += weight;
        if (cli_time_change(other) * cli_time_change(own) > 0 &&
            passes_sampling(trial, other->values, 1))
            squares += weight * pow(log1p(fmin(fabs(cli_time_change(other)) / weight, 1)), 2);
    }
    return weights > 0 ? sqrt(squares / weights / CLI_SIDES) : 0;
}

static void test_time(const struct cli_comparison *comparison, const struct trial *trial,
                      struct cli_function_time *time)
{
    const double *values = time->values;
    double change = cli_time_change(time);
    if (fabs(change) <= fmax(comparison->tolerance, CLI_LEAST_UNPROVED_CHANGE) * values[CLI_BASE] ||
        !passes_sampling(trial, values, 1))
        return;
    /* A machine neither adds a function nor removes one. */
    double seen = values[CLI_BASE] > 0 && values[CLI_NEW] > 0
                      ? drift_of_others(&comparison->functions, trial, time)
                      : 0;
    if (passes_drift(trial, values, fmax(trial->drift, seen)))
        time->verdict = change > 0 ? LW_VERDICT_SLOWER : LW_VERDICT_FASTER;
    time->moved_with_others = seen > 0 && !passes_drift(trial, values, seen);
    /* Without proof, its share must have moved too. */
    time->stands_out = time->verdict != LW_VERDICT_INCONCLUSIVE ||
                       passes_sampling(trial, values, whole_ratio(trial));
}

/* Whether several functions changed, and every one kept its share of the whole. */
static bool changed_alike(const struct cli_functions *functions, const struct trial *trial)
{
    size_t changed = 0;
    for (size_t i = 0; i < functions->count; i++) {
        const struct cli_function *function = &functions->list[i];
        const struct cli_function_time *time = &function->times[trial->measure];
        if (!is_tested(functions, function, trial->measure))
            continue;
        if (!isnormal(whole_ratio(trial)) ||
            passes_sampling(trial, time->values, whole_ratio(trial)))
            return false;
        changed += passes_sampling(trial, time->values, 1);
    }
    return changed > 1;
}

static void test_measure(struct cli_comparison *comparison, const struct trial *trial, bool chosen)
{
    struct cli_functions *functions = &comparison->functions;
    bool are_alike = functions->were_tested && !chosen && trial->measure == CLI_CPU &&
                     changed_alike(functions, trial);
    functions->changed_alike |= are_alike;
    double usual_reach = lw_student_critical(LW_ALPHA / 2, NORMAL_FREEDOM);
    for (size_t i = 0; i < functions->count; i++) {
        struct cli_function *function = &functions->list[i];
        struct cli_function_time *time = &function->times[trial->measure];
        time->error = usual_reach * sqrt(sampling_variance(trial, time->values, 1));
        if (!functions->were_tested || are_alike || !is_tested(functions, function, trial->measure))
            continue;
        test_time(comparison, trial, time);
        if (time->stands_out || function->is_named)
            *MEMORY_PUSH(functions->changes, functions->change_count) =
                (struct cli_function_change){function, trial->measure};
    }
}

static int compare_changes(const void *left, const void *right)
{
    const struct cli_function_change *a = left;
    const struct cli_function_change *b = right;
    double larger =
        fabs(cli_time_change(cli_changed_time(*a))) - fabs(cli_time_change(cli_changed_time(*b)));
    if (larger != 0)
        return larger > 0 ? -1 : 1;
    return a->function != b->function ? (a->function > b->function) - (a->function < b->function)
                                      : (int)a->measure - (int)b->measure;
}

static void apply_rules(struct cli_comparison *comparison, uint64_t choosing)
{
    struct cli_functions *functions = &comparison->functions;
    uint64_t ignoring = cli_rules_of_kind(comparison, CLI_RULE_IGNORE);
    for (size_t i = 0; i < functions->count; i++) {
        struct cli_function *function = &functions->list[i];
        uint64_t matches = cli_match_name(comparison->rules, function->name);
        functions->matches |= matches;
        function->is_left_out =
            !function->is_named && (matches & ignoring || (choosing && !(matches & choosing)));
    }
}

/* Its message is null if they can be. */
static struct lw_warning why_not_comparable(const struct cli_comparison *comparison)
{
    const struct cli_samples *base = &comparison->functions.sides[CLI_BASE];
    const struct cli_samples *new = &comparison->functions.sides[CLI_NEW];
    if (base->runs == 0 || new->runs == 0)
        return (struct lw_warning){"stacks_on_one_side",
                                   base->runs > 0 ? "Only the base has sampled stacks"
                                                  : "Only the new side has sampled stacks"};
    if (base->has_failed_runs || new->has_failed_runs ||
        comparison->sides[CLI_BASE].is_spoiled != comparison->sides[CLI_NEW].is_spoiled)
        return (struct lw_warning){"stacks_unfit",
                                   "The sampled stacks include runs that did not end cleanly"};
    if (fabs(new->unexplained - base->unexplained) > MOST_UNEXPLAINED_GAP)
        return (struct lw_warning){
            "stacks_unfit", "Samples explain far less of one side's CPU time than of the other's"};
    return (struct lw_warning){0};
}

static void add_notes(struct cli_comparison *comparison, struct lw_warning obstacle)
{
    const struct cli_functions *functions = &comparison->functions;
    if (obstacle.message)
        cli_warn(comparison, obstacle.code,
                 cli_keep_formatted(comparison,
                                    "%s, so no function is compared. Record both sides alike, with "
                                    "lapwing run --stacks.",
                                    obstacle.message));
    if (functions->change_count &&
        (functions->sides[CLI_BASE].is_on_tick || functions->sides[CLI_NEW].is_on_tick))
        cli_warn(comparison, "stacks_on_tick",
                 cli_keep(comparison,
                          "Samples were taken on the kernel's tick. In a loop that keeps step with "
                          "it, time may seem to move between functions."));
}

void cli_find_function_changes(struct cli_comparison *comparison)
{
    struct cli_functions *functions = &comparison->functions;
    if (functions->sides[CLI_BASE].runs == 0 && functions->sides[CLI_NEW].runs == 0)
        return;
    uint64_t choosing =
        cli_rules_of_kind(comparison, CLI_RULE_BY) | cli_rules_of_kind(comparison, CLI_RULE_ONLY);
    apply_rules(comparison, choosing);
    struct lw_warning obstacle = why_not_comparable(comparison);
    double tests = 0;
    for (size_t i = 0; i < functions->count; i++)
        for (enum cli_measure measure = 0; measure < CLI_MEASURES; measure++)
            tests += is_tested(functions, &functions->list[i], measure);
    functions->were_tested = !obstacle.message && tests > 0;
    double runs = fmin(functions->sides[CLI_BASE].runs, functions->sides[CLI_NEW].runs);
    double tail = LW_ALPHA / 2 / fmax(tests, 1);
    for (enum cli_measure measure = 0; measure < CLI_MEASURES && functions->count; measure++) {
        struct lw_estimate drift = cli_drift_of_functions(comparison, measure);
        test_measure(comparison,
                     &(struct trial){functions->sides, measure, drift.error,
                                     lw_student_critical(tail, NORMAL_FREEDOM),
                                     lw_student_critical(tail, drift.freedom),
                                     measure == CLI_CPU && runs < LW_FEWEST_OBSERVATIONS},
                     choosing);
    }
    add_notes(comparison, obstacle);
    if (functions->change_count)
        qsort(functions->changes, functions->change_count, sizeof *functions->changes,
              compare_changes);
}
