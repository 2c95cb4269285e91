/* The table of functions, from sampled stacks. */
#include "render/sections/sections.h"

enum {
    MOST_ROWS = 11
};

enum {
    SELF,
    TOTAL,
    BLOCKED,
    SHARE,
    BAR,
    COLUMN_COUNT
};

void lw_print_functions(struct lw_report *report)
{
    static const struct lw_column columns[COLUMN_COUNT] = {[SELF] = {"self CPU", 5, false},
                                                           [TOTAL] = {"total CPU", 4, false},
                                                           [BLOCKED] = {"blocked", 3, false},
                                                           [SHARE] = {"share", 2, false},
                                                           [BAR] = {"", 1, true}};
    const struct lw_function *functions = report->profile->stacks.functions;
    size_t count = report->profile->stacks.function_count,
           shown = lw_report_shown(report, count, MOST_ROWS);
    struct lw_table table;
    if (count == 0 || !lw_table_begin(&table, &report->page, columns, COLUMN_COUNT, shown + 2))
        return;
    struct lw_costs all = {0};
    for (size_t i = 0; i < count; i++)
        all.whole_ns += functions[i].self_cpu_ns;
    double rest_ns = all.whole_ns;
    lw_table_add_heading(&table, "Functions, sampled");
    for (const struct lw_function *at = functions; at < functions + shown; at++) {
        struct lw_cell *cells = lw_table_add_row(&table, at->name)->cells;
        cells[SELF].figure = lw_units_time(at->self_cpu_ns);
        cells[TOTAL].figure = lw_units_time(at->total_cpu_ns);
        if (at->total_blocked_ns > 0)
            cells[BLOCKED].figure = lw_units_time(at->total_blocked_ns);
        lw_share_cells(&cells[SHARE], &all, at->self_cpu_ns);
        rest_ns -= at->self_cpu_ns;
    }
    if (shown < count) {
        struct lw_cell *cells = lw_table_add_more(&table, count - shown)->cells;
        cells[SELF].figure = lw_units_time(rest_ns);
        lw_share_cells(&cells[SHARE], &all, rest_ns);
    }
    lw_table_end(&table);
}
