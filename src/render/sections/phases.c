/* The table of phases. */
#include "render/sections/sections.h"

#include "render/data/reasons.h"
#include "render/document/table.h"

enum {
    MOST_ROWS = 20
};

enum {
    RUNS,
    TOTAL,
    FIRST,
    MIN,
    MEAN,
    P50,
    P90,
    P99,
    MAX,
    CORES,
    PEAK,
    COLUMN_COUNT
};

static const struct lw_column columns[COLUMN_COUNT] = {
    [RUNS] = {"runs", 9, false},   [TOTAL] = {"total", 6, false},    [FIRST] = {"first", 3, false},
    [MIN] = {"min", 5, false},     [MEAN] = {"mean", 2, false},      [P50] = {"p50", 11, false},
    [P90] = {"p90", 1, false},     [P99] = {"p99", 7, false},        [MAX] = {"max", 4, false},
    [CORES] = {"cores", 8, false}, [PEAK] = {"peak RSS", 10, false},
};

/* One run has no spread: its time goes under total and p50 alone. A percentile that is
 * withheld leaves a gap. */
static void fill_times(struct lw_row *row, const struct lw_phase *phase)
{
    const struct lw_run_figures *time = &phase->time;
    const double times[] = {
        [TOTAL] = time->total, [FIRST] = time->first, [MIN] = time->min, [MEAN] = time->mean,
        [P50] = time->p50,     [P90] = time->p90,     [P99] = time->p99, [MAX] = time->max};
    for (size_t column = TOTAL; column <= MAX; column++) {
        if ((column == P90 && !lw_percentile_has_enough(0.9, (double)phase->runs)) ||
            (column == P99 && !lw_percentile_has_enough(0.99, (double)phase->runs)))
            continue;
        if (phase->runs > 1 || column == TOTAL || column == P50)
            row->cells[column] = lw_cell_of(lw_units_time(times[column]), lw_phase_reason(phase));
    }
}

const char *lw_report_phase_owner(const struct lw_report *report, const struct lw_phase *phase)
{
    for (size_t i = 0; phase->candidate && i < report->profile->phase_count; i++)
        if (report->profile->phases[i].candidate != phase->candidate)
            return phase->candidate;
    return NULL;
}

static void add_phase(struct lw_report *report, struct lw_table *table,
                      const struct lw_phase *phase)
{
    struct lw_row *row =
        lw_table_add_candidate_row(table, phase->name, lw_report_phase_owner(report, phase));
    struct lw_cell *cells = row->cells;
    cells[RUNS].figure = lw_units_count(phase->runs);
    if (phase->failed) {
        row->style = LW_STYLE_FAILURE;
        cells[RUNS].mark = "!";
        cells[RUNS].note = "the phase failed after this many";
    }
    if (phase->runs == 0)
        return;
    fill_times(row, phase);
    cells[CORES] =
        lw_cell_of(lw_units_cores(phase->cpu_cores.value), lw_figure_reason(&phase->cpu_cores));
    cells[PEAK] =
        lw_cell_of(lw_units_bytes(phase->peak_rss.value), lw_figure_reason(&phase->peak_rss));
    if (phase->peak_rss_method == LAPWING_PEAK_SAMPLED && !cells[PEAK].mark) {
        cells[PEAK].mark = "~";
        cells[PEAK].note = LW_POLLED_PEAK_NOTE;
    }
}

void lw_print_phases(struct lw_report *report)
{
    /* Those that only repeat the table of benchmarks come last. */
    size_t count = report->profile->phase_count;
    while (count && report->profile->phases[count - 1].of_trial &&
           report->asked->view != LAPWING_VIEW_PHASES)
        count--;
    size_t shown = lw_report_shown(report, count, MOST_ROWS);
    struct lw_table table;
    if (count == 0 || !lw_table_begin(&table, &report->page, columns, COLUMN_COUNT, shown + 2))
        return;
    lw_table_add_heading(&table, "Phases");
    for (size_t i = 0; i < shown; i++)
        add_phase(report, &table, &report->profile->phases[i]);
    if (shown < count)
        lw_table_add_more(&table, count - shown);
    lw_table_end(&table);
    lw_print_phase_memory(report, shown);
}
