/* The table of benchmarks, and how a single one was run. */
#include "render/sections/sections.h"

#include <inttypes.h>
#include <math.h>

enum {
    MOST_ROWS = 40
};

enum {
    RUNS,
    MIN,
    P50,
    REACH,
    P99,
    MAX,
    CORES,
    PEAK,
    RATE,
    CHANGE,
    INTERVAL,
    VERDICT,
    COLUMN_COUNT
};

static const struct lw_column columns[COLUMN_COUNT] = {
    [RUNS] = {"runs", 5, false},         [MIN] = {"min", 3, false},
    [P50] = {"p50", 12, false},          [REACH] = {"±", 6, false},
    [P99] = {"p99", 2, false},           [MAX] = {"max", 1, false},
    [CORES] = {"cores", 4, false},       [PEAK] = {"peak RSS", 8, false},
    [RATE] = {"items/s", 9, false},      [CHANGE] = {"change", 11, false},
    [INTERVAL] = {"interval", 7, false}, [VERDICT] = {"verdict", 10, false},
};

static void fill_ratio(struct lw_cell *cells, const struct lw_ratio *ratio)
{
    if (isnan(ratio->ratio))
        return;
    bool as_factor = lw_units_wants_factor(ratio->ratio);
    struct lw_quantity *interval = &cells[INTERVAL].figure, *verdict = &cells[VERDICT].figure;
    cells[CHANGE].figure = lw_units_change(ratio->ratio, as_factor);
    if (!isnan(ratio->low))
        snprintf(interval->text, sizeof interval->text, "%.13s to %.13s",
                 lw_units_change(ratio->low, as_factor).text,
                 lw_units_change(ratio->high, as_factor).text);
    snprintf(verdict->text, sizeof verdict->text, "%s", lw_verdict_name(ratio->verdict));
}

/* A figure that was withheld or not measured leaves a gap, and JSON has the reason. */
static void fill(struct lw_cell *cell, struct lw_quantity (*show)(double), double value)
{
    if (!isnan(value))
        cell->figure = show(value);
}

static struct lw_quantity show_reach(double fraction)
{
    return fraction < 1 ? lw_units_share(fraction) : lw_units_percent(round(fraction * 100) / 100);
}

static void add_candidate(struct lw_table *table, const struct lw_candidate *base,
                          const struct lw_candidate *candidate)
{
    struct lw_row *row = lw_table_add_row(table, candidate->name);
    struct lw_cell *cells = row->cells;
    const struct lw_run_figures *time = &candidate->time;
    cells[RUNS].figure = lw_units_count(candidate->runs.count);
    if (candidate->calls_per_run > 1) {
        cells[RUNS].mark = "*";
        cells[RUNS].note = "each run is a batch of calls; times are those of one call";
    }
    if (candidate->failed_runs) {
        row->style = LW_STYLE_FAILURE;
        cells[RUNS].mark = "!";
        cells[RUNS].note = "some or all exited with a status other than 0";
    }
    fill(&cells[MIN], lw_units_fine_time, time->min);
    fill(&cells[P50], lw_units_fine_time, time->p50);
    fill(&cells[REACH], show_reach,
         (candidate->median.high - candidate->median.low) / 2 / time->p50);
    fill(&cells[P99], lw_units_fine_time, time->p99);
    fill(&cells[MAX], lw_units_fine_time, time->max);
    fill(&cells[CORES], lw_units_cores, candidate->cpu_cores.value);
    fill(&cells[PEAK], lw_units_bytes, candidate->peak_rss.value);
    fill(&cells[RATE], lw_units_value, candidate->items_per_second.value);
    if (candidate->ends_differently || (base->tokens && candidate->tokens &&
                                        !lw_tokens_are_as_many(base->tokens, candidate->tokens)))
        cells[VERDICT].figure = (struct lw_quantity){.text = "not comparable"};
    else
        fill_ratio(cells, &candidate->ratio);
}

static const char *why_it_stopped(const struct lw_trial *trial)
{
    static const char *const reasons[][2] = {{"precision", "until the intervals were narrow"},
                                             {"budget", "until the time budget ended"},
                                             {"max_runs", "up to the most runs allowed"}};
    for (size_t i = 0; i < sizeof reasons / sizeof *reasons; i++)
        if (strcmp(trial->stop, reasons[i][0]) == 0)
            return reasons[i][1];
    return "";
}

static void print_method(struct lw_page *page, const struct lw_trial *trial)
{
    size_t warmup = trial->candidates[0].warmup.count;
    bool are_several = trial->candidate_count > 1;
    lw_page_style(page, LW_STYLE_FAINT);
    lw_page_words(page, "Ran");
    if (!isnan(trial->elapsed_ns.value))
        lw_page_termf(page, "for %s", lw_units_time(trial->elapsed_ns.value).text);
    lw_page_words(page, why_it_stopped(trial));
    lw_page_termf(page, "with %s warm-up run%s%s", lw_units_count(warmup).text, lw_plural(warmup),
                  are_several ? " each" : "");
    if (trial->blocks > 1)
        lw_page_termf(page, "over %" PRIu32 " processes", trial->blocks);
    if (are_several) {
        lw_page_put(page, ",");
        lw_page_termf(page, "in random order (seed %" PRIu64 ")", trial->seed);
    }
    if (!isnan(trial->cpus.value)) {
        lw_page_put(page, ",");
        lw_page_termf(page, "on %s CPU%s", lw_units_value(trial->cpus.value).text,
                      trial->cpus.value == 1 ? "" : "s");
    }
    if (isfinite(trial->quota.value))
        lw_page_termf(page, "with a quota of %s", lw_units_cores(trial->quota.value).text);
    if (!isnan(trial->load.value))
        lw_page_termf(page, "at a load of %s", lw_units_cores(trial->load.value).text);
    lw_page_put(page, ".");
    lw_page_end_line(page);
}

/* Lone candidates in a row share a heading. */
static void add_heading(struct lw_table *table, const struct lw_trial *trial,
                        const struct lw_trial *previous)
{
    if (trial->name)
        lw_table_add_named_heading(table, "Benchmark ", trial->name);
    else if (lw_trial_has_tokens(trial))
        lw_table_add_heading(table, "Whole runs");
    else if (!previous || lw_trial_has_tokens(previous) || previous->name ||
             previous->candidate_count > 1 || trial->candidate_count > 1)
        lw_table_add_heading(table, "Benchmark");
}

static void print_trials(struct lw_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    size_t count = 0, added = 0;
    for (size_t i = 0; i < profile->trial_count; i++)
        count += profile->trials[i].candidate_count;
    size_t shown = lw_report_shown(report, count, MOST_ROWS);
    struct lw_table table;
    if (count == 0 || !lw_table_begin(&table, &report->page, columns, COLUMN_COUNT, 2 * shown + 1))
        return;
    for (size_t at = 0; added < shown; at++) {
        const struct lw_trial *trial = &profile->trials[at];
        add_heading(&table, trial, at ? trial - 1 : NULL);
        for (size_t i = 0; i < trial->candidate_count && added < shown; i++, added++)
            add_candidate(&table, trial->candidates, &trial->candidates[i]);
    }
    if (shown < count)
        lw_table_add_more(&table, count - shown);
    lw_table_end(&table);
    if (profile->trial_count == 1)
        print_method(&report->page, &profile->trials[0]);
    lw_print_collected(report, &profile->trials[profile->trial_count - 1]);
}

void lw_print_benchmarks(struct lw_report *report)
{
    print_trials(report);
    lw_print_models(report);
}
