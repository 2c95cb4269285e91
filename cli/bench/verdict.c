#include "cli/bench/verdict.h"

#include "cli/cli.h"
#include "cli/compare/deliver.h"
#include "cli/report/summary.h"

/* Two candidates then take under 30 s. A scope is noisier than the whole, and needs the runs. */
#define GATE_BUDGET_NS 14000000000
/* The other rows need not be as precise as the main one. By default this is their limit. */
#define OTHER_ROWS_REACH 4

int cli_bench_verdict_open(const struct cli_bench *bench)
{
    struct cli_bench_verdict *verdict = bench->verdict;
    cli_rules_init(&verdict->rules);
    for (enum cli_rule_kind kind = 0; kind < CLI_RULE_KINDS; kind++) {
        const struct cli_texts *values = &bench->options->rules[kind];
        if (values->count && bench->candidate_count < 2)
            return cli_fail("%s judges each candidate against the first, so give two or more. To "
                            "judge two saved runs, use lapwing compare",
                            cli_rule_flag(kind));
        for (size_t i = 0; i < values->count; i++)
            if (cli_rules_add(&verdict->rules, kind, values->items[i]) != CLI_OK)
                return CLI_ERROR;
        verdict->compares |= values->count > 0;
    }
    if (verdict->compares && bench->options->subjects.count > 1 &&
        bench->candidates->bindings.count)
        return cli_fail(
            "each candidate is judged against the first, which has only one value of the "
            "sweep: run one benchmark for each value of {%s}",
            bench->candidates->bindings.items->key);
    if (verdict->compares && bench->options->fixed_runs && !bench->options->runs)
        return cli_fail("--runs 0 leaves nothing to judge");
    return CLI_OK;
}

static double tolerance_of(const struct cli_bench *bench)
{
    double given = bench->options->tolerance;
    return given > 0 ? given : bench->verdict->rules.fail_above;
}

/* Peaks, tails and first calls are left out: more runs do little for them. */
static double reach_of(const struct cli_comparison *comparison, const struct cli_row *row)
{
    bool is_main = row->role == CLI_ROLE_MAIN;
    bool waits = is_main || (cli_row_is_gated(row) && row->kind <= CLI_ROW_SCOPE);
    if (!waits || row->untested)
        return 0;
    if (is_main && !(row->freedom >= LW_LEAST_FREEDOM))
        return INFINITY;
    double reach = sqrt(row->ratio.high / row->ratio.low) - 1;
    double slack = fmax(row->limit / comparison->tolerance, 1);
    return reach / slack / (is_main ? 1 : OTHER_ROWS_REACH);
}

static double widest_reach(const void *context)
{
    const struct cli_bench *bench = context;
    struct cli_comparison comparison = {
        .rules = &bench->verdict->rules, .tolerance = NAN, .is_running = true};
    double widest =
        cli_compare_candidates(&comparison, bench->verdict->folder) == CLI_OK ? 0 : INFINITY;
    for (size_t i = 0; i < comparison.row_count && isfinite(widest); i++)
        widest = fmax(widest, reach_of(&comparison, &comparison.rows[i]));
    cli_comparison_free(&comparison);
    return isfinite(widest) ? widest : NAN;
}

void cli_bench_verdict_plan(const struct cli_bench *bench, const char *folder,
                            struct lw_trial_plan *plan)
{
    if (!bench->verdict->compares)
        return;
    bench->verdict->folder = folder;
    plan->widest_reach = widest_reach;
    plan->reach_context = bench;
    plan->tolerance = fmax(tolerance_of(bench), 0);
    if (!plan->budget_ns && cli_rules_have_gate(&bench->verdict->rules))
        plan->budget_ns = GATE_BUDGET_NS * (int64_t)bench->candidate_count;
}

static void print_reminder(const char *folder, const char *file)
{
    cli_summary_hint("\nTo judge it again: lapwing compare", folder, "");
    cli_summary_hint("To see each candidate: lapwing report", folder, "");
    if (file)
        cli_summary_saved(file);
}

static bool holds_comparison(const struct cli_bench *bench)
{
    return cli_comparison_has_format(bench->destination.report.format) && !bench->options->view;
}

/* A format or a view that only a report has still gets the report, and the verdict goes beside it.
 */
static int write_all(const struct cli_bench *bench, const struct cli_comparison *comparison,
                     const char *folder)
{
    const struct cli_destination *destination = &bench->destination;
    if (!holds_comparison(bench)) {
        int status = cli_summary_print(folder, stdout, destination);
        fputc('\n', stderr);
        cli_comparison_print_text(comparison, stderr);
        return status;
    }
    int status = cli_comparison_write(comparison, destination->report.format, destination->file);
    const char *saved = status == CLI_OK ? destination->file : NULL;
    if (destination->file && cli_comparison_write(comparison, LAPWING_FORMAT_TEXT, NULL) != CLI_OK)
        status = CLI_ERROR;
    print_reminder(folder, saved);
    return status;
}

int cli_bench_verdict_give(const struct cli_bench *bench, const char *folder)
{
    if (!bench->verdict->compares)
        return cli_summary_print(folder, stdout, &bench->destination);
    struct cli_comparison comparison = {.rules = &bench->verdict->rules,
                                        .tolerance = tolerance_of(bench)};
    int status = cli_compare_candidates(&comparison, folder);
    bench->verdict->was_given = status == CLI_OK;
    if (status == CLI_OK)
        status = write_all(bench, &comparison, folder);
    else
        print_reminder(folder, NULL);
    if (status == CLI_OK)
        status = cli_comparison_status(&comparison,
                                       bench->destination.file ||
                                           bench->destination.report.format == LAPWING_FORMAT_TEXT);
    cli_comparison_free(&comparison);
    return status;
}

void cli_bench_verdict_withhold(const struct cli_bench *bench)
{
    const struct cli_destination *destination = &bench->destination;
    if (bench->verdict->was_given || !cli_rules_have_gate(&bench->verdict->rules) ||
        !holds_comparison(bench))
        return;
    struct cli_comparison comparison = {.rules = &bench->verdict->rules,
                                        .tolerance = tolerance_of(bench)};
    cli_compare_nothing(&comparison, cli_first_failure());
    cli_comparison_write(&comparison, destination->report.format, destination->file);
    cli_comparison_free(&comparison);
}
