/* The table of counters. */
#include "render/sections/sections.h"

#include "render/data/reasons.h"
#include "render/document/table.h"

enum {
    MOST_ROWS = 20
};

enum {
    COUNT,
    LAST,
    MIN,
    MEAN,
    P50,
    P99,
    MAX,
    COLUMN_COUNT
};

static const struct lw_column columns[COLUMN_COUNT] = {
    [COUNT] = {"count", 3, false}, [LAST] = {"last", 7, false}, [MIN] = {"min", 4, false},
    [MEAN] = {"mean", 5, false},   [P50] = {"p50", 2, false},   [P99] = {"p99", 1, false},
    [MAX] = {"max", 6, false},
};

static void add_counter(struct lw_table *table, const struct lw_counter *counter)
{
    const struct lw_summary *values = &counter->values;
    const double figures[] = {[LAST] = counter->last,
                              [MIN] = values->min,
                              [MEAN] = values->total / (double)values->count,
                              [P50] = lw_summary_quantile(values, 0.5),
                              [P99] = lw_summary_quantile(values, 0.99),
                              [MAX] = values->max};
    struct lw_cell *cells = lw_table_add_row(table, counter->name)->cells;
    cells[COUNT].figure = lw_units_count(values->count);
    for (size_t column = LAST; column <= MAX; column++)
        cells[column] = lw_cell_of(lw_units_value(figures[column]), lw_counter_reason(counter));
    if (lw_percentile_is_withheld(0.99, values->count, values->untimed))
        cells[P99] = (struct lw_cell){0};
}

void lw_print_counters(struct lw_report *report)
{
    size_t count = report->profile->counter_count,
           shown = lw_report_shown(report, count, MOST_ROWS);
    struct lw_table table;
    if (count == 0 || !lw_table_begin(&table, &report->page, columns, COLUMN_COUNT, shown + 2))
        return;
    lw_table_add_heading(&table, "Counters");
    for (size_t i = 0; i < shown; i++)
        add_counter(&table, &report->profile->counters[i]);
    if (shown < count)
        lw_table_add_more(&table, count - shown);
    lw_table_end(&table);
}
