/* The tables of polled series, and of each phase's memory. */
#include "render/sections/sections.h"

#include "render/data/reasons.h"

#include <inttypes.h>
#include <math.h>

enum {
    MOST_ROWS = 12,
    LEAST_READINGS = 3 /* Those of a start and a stop alone say nothing of the time between. */
};

enum {
    MEAN,
    PEAK,
    READINGS,
    SERIES_COLUMNS
};

/* The cards have a table of their own. */
static bool is_shown(const struct lw_series *series)
{
    return strncmp(series->name, "gpu ", 4) != 0 && series->readings >= LEAST_READINGS;
}

static struct lw_quantity in_unit(const struct lw_series *series, double value)
{
    if (strcmp(series->unit, "bytes") == 0)
        return lw_units_bytes(value);
    return strcmp(series->unit, "cores") == 0      ? lw_units_cores(value)
           : strcmp(series->unit, "fraction") == 0 ? lw_units_share(value)
                                                   : lw_units_value(value);
}

static void add_series(struct lw_table *table, const struct lw_series *series,
                       const struct lw_process *owner)
{
    char whose[40] = "";
    if (owner && owner->rank >= 0)
        snprintf(whose, sizeof whose, "rank %" PRId64 ": ", owner->rank);
    else if (owner)
        snprintf(whose, sizeof whose, "pid %" PRId64 ": ", owner->pid);
    struct lw_row *row = lw_table_add_row(table, NULL);
    snprintf(row->label, sizeof row->label, "%s%.40s%s", whose, series->name,
             strcmp(series->unit, "cores") == 0 ? " cores" : "");
    row->cells[MEAN].figure = in_unit(series, series->mean);
    row->cells[PEAK].figure = in_unit(series, series->peak);
    for (size_t column = MEAN; column <= PEAK && series->is_estimated; column++) {
        row->cells[column].mark = "~";
        row->cells[column].note = LW_ESTIMATED_PSS_NOTE;
    }
    row->cells[READINGS].figure = lw_units_count(series->readings);
}

void lw_print_series(struct lw_report *report)
{
    static const struct lw_column columns[SERIES_COLUMNS] = {[MEAN] = {"mean", 2, false},
                                                             [PEAK] = {"peak", 3, false},
                                                             [READINGS] = {"samples", 1, false}};
    const struct lapwing_profile *profile = report->profile;
    size_t count = 0;
    bool has_several_owners = false;
    for (size_t i = 0; i < profile->series_count; i++) {
        count += is_shown(&profile->series[i]);
        has_several_owners |= profile->series[i].beside != profile->series[0].beside;
    }
    size_t shown = lw_report_shown(report, count, MOST_ROWS);
    struct lw_table table;
    if (count == 0 || !lw_table_begin(&table, &report->page, columns, SERIES_COLUMNS, shown + 2))
        return;
    lw_table_add_heading(&table, "Resources, sampled");
    for (size_t i = 0, added = 0; added < shown; i++) {
        const struct lw_series *series = &profile->series[i];
        if (!is_shown(series))
            continue;
        bool names_owner = has_several_owners && series->beside != LW_NO_INDEX;
        add_series(&table, series, names_owner ? &profile->processes[series->beside] : NULL);
        added++;
    }
    if (shown < count)
        lw_table_add_more(&table, count - shown);
    lw_table_end(&table);
}

enum {
    START,
    END,
    GROWTH,
    LEVEL_PEAK,
    LEVEL_COLUMNS
};

enum kind {
    RSS,
    HWM,
    PSS,
    GPU,
    KINDS
};

static struct lw_phase_level level_of(const struct lw_phase *phase, enum kind kind)
{
    const struct lw_phase_level levels[KINDS] = {
        {phase->start_rss, phase->end_rss, phase->peak_rss, true},
        phase->hwm,
        phase->pss,
        phase->gpu};
    return levels[kind];
}

/* The summary has each peak RSS in its table of phases, and no room for what is unknown.
 * Rival workers share the runtime's pages, so one's PSS moves whenever another starts or ends. */
static bool has_row(const struct lw_report *report, const struct lw_phase *phase, enum kind kind)
{
    struct lw_phase_level level = level_of(phase, kind);
    if (report->asked->view == LAPWING_VIEW_PHASES)
        return phase->runs && !phase->of_trial && (kind <= HWM || level.wanted);
    if (kind == PSS && lw_report_phase_owner(report, phase))
        return false;
    return level.wanted && kind > HWM && (level.end.value >= 0 || level.peak.value >= 0);
}

static struct lw_cell bytes_cell(const struct lw_figure *figure)
{
    return lw_cell_of(lw_units_bytes(figure->value), lw_figure_reason(figure));
}

static void add_level(struct lw_report *report, struct lw_table *table,
                      const struct lw_phase *phase, enum kind kind)
{
    struct lw_phase_level level = level_of(phase, kind);
    struct lw_cell *cells =
        lw_table_add_candidate_row(table, phase->name, lw_report_phase_owner(report, phase))->cells;
    double growth = level.end.value - level.start.value;
    cells[START] = bytes_cell(&level.start);
    cells[END] = bytes_cell(&level.end);
    cells[GROWTH] =
        lw_cell_of(lw_units_bytes(growth),
                   lw_figure_reason(isnan(level.end.value) ? &level.end : &level.start));
    if (kind == HWM)
        return;
    cells[LEVEL_PEAK] = bytes_cell(&level.peak);
    if (!isnan(level.peak.value) &&
        (kind != RSS || phase->peak_rss_method == LAPWING_PEAK_SAMPLED)) {
        cells[LEVEL_PEAK].mark = "~";
        cells[LEVEL_PEAK].note = LW_POLLED_PEAK_NOTE;
    }
    for (size_t i = 0; i < LEVEL_COLUMNS && kind == PSS && phase->pss_is_estimated; i++) {
        if (!cells[i].mark) {
            cells[i].mark = "~";
            cells[i].note = LW_ESTIMATED_PSS_NOTE;
        }
    }
}

void lw_print_phase_memory(struct lw_report *report, size_t phase_count)
{
    static const struct lw_column columns[LEVEL_COLUMNS] = {[START] = {"start", 1, false},
                                                            [END] = {"end", 3, false},
                                                            [GROWTH] = {"growth", 2, false},
                                                            [LEVEL_PEAK] = {"peak", 4, false}};
    static const char *const titles[KINDS] = {"RSS", "High-water mark", "PSS", "GPU memory"};
    struct lw_table table;
    if (!lw_table_begin(&table, &report->page, columns, LEVEL_COLUMNS, KINDS * (phase_count + 1)))
        return;
    for (enum kind kind = 0; kind < KINDS; kind++) {
        bool has_heading = false;
        for (size_t i = 0; i < phase_count; i++) {
            if (!has_row(report, &report->profile->phases[i], kind))
                continue;
            if (!has_heading)
                lw_table_add_heading(&table, titles[kind]);
            has_heading = true;
            add_level(report, &table, &report->profile->phases[i], kind);
        }
    }
    lw_table_end(&table);
}
