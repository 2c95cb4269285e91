/* The tables of stats: one for each set. */
#include "render/sections/sections.h"

#include "profile/view/view.h"
#include "render/data/reasons.h"
#include "render/document/table.h"

#include <inttypes.h>

enum {
    MOST_ROWS = 20
};

enum {
    COUNT,
    OPEN,
    SLOW,
    TOTAL,
    MIN,
    MEAN,
    P50,
    P99,
    MAX,
    COLUMN_COUNT
};

static const struct lw_column columns[COLUMN_COUNT] = {
    [COUNT] = {"count", 9, false}, [OPEN] = {"open", 5, false}, [SLOW] = {"slow", 6, false},
    [TOTAL] = {"total", 7, false}, [MIN] = {"min", 1, false},   [MEAN] = {"mean", 8, false},
    [P50] = {"p50", 2, false},     [P99] = {"p99", 3, false},   [MAX] = {"max", 4, false},
};

static void fill_row(struct lw_row *row, const struct lw_stat *stat, const struct lw_spread *spread,
                     uint64_t slow)
{
    row->cells[COUNT].figure = lw_units_count(spread->count);
    if (slow > 0)
        row->cells[SLOW].figure = lw_units_count(slow);
    if (spread->count == 0)
        return;
    const double figures[] = {
        [TOTAL] = spread->total, [MIN] = spread->min, [MEAN] = lw_spread_mean(spread),
        [P50] = spread->p50,     [P99] = spread->p99, [MAX] = spread->max};
    for (size_t column = TOTAL; column <= MAX; column++) {
        if (column == P99 && lw_percentile_is_withheld(0.99, spread->count, spread->untimed))
            continue;
        double figure = figures[column];
        struct lw_cell *cell = &row->cells[column];
        *cell = lw_cell_of(stat->of_values ? lw_units_value(figure) : lw_units_time(figure),
                           lw_stat_reason(stat));
        if (spread->estimated && !cell->mark) {
            cell->mark = "~";
            cell->note = LW_SAMPLED_NOTE;
        }
    }
}

static void label_thread(struct lw_row *row, const struct lapwing_profile *profile,
                         const struct lw_stat_thread *thread)
{
    char pid[32] = "";
    if (profile->process_count > 1)
        snprintf(pid, sizeof pid, "pid %" PRId64 ", ", profile->processes[thread->process].pid);
    if (thread->thread_id == 0)
        snprintf(row->label, sizeof row->label, "(%sexited threads)", pid);
    else
        snprintf(row->label, sizeof row->label, "%s%s(%sthread %" PRId64 ")", thread->thread_name,
                 *thread->thread_name ? " " : "", pid, thread->thread_id);
}

static void add_stat(struct lw_report *report, struct lw_table *table, const struct lw_stat *stat)
{
    struct lw_spread spread = lw_summary_spread(&stat->summary);
    struct lw_row *row = lw_table_add_row(table, stat->name);
    fill_row(row, stat, &spread, stat->slow);
    if (stat->open > 0)
        row->cells[OPEN].figure = lw_units_count(stat->open);
    for (size_t i = 0; report->asked->per_thread && i < stat->thread_count; i++) {
        const struct lw_stat_thread *thread = &stat->threads[i];
        row = lw_table_add_row(table, NULL);
        lw_row_set_branch(row, i + 1 == stat->thread_count);
        label_thread(row, report->profile, thread);
        fill_row(row, stat, &thread->spread, thread->slow);
    }
}

void lw_print_stats(struct lw_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    size_t count = 0;
    for (size_t i = 0; i < profile->stat_count; i++)
        count += lw_view_has_stat(report->asked, &profile->stats[i]);
    size_t shown = lw_report_shown(report, count, MOST_ROWS), left = shown;
    struct lw_table table;
    if (count == 0 || !lw_table_begin(&table, &report->page, columns, COLUMN_COUNT, SIZE_MAX))
        return;
    const char *set = NULL;
    for (const struct lw_stat *stat = profile->stats; left > 0; stat++) {
        if (!lw_view_has_stat(report->asked, stat))
            continue;
        if (!set || strcmp(set, stat->set) != 0)
            lw_table_add_named_heading(&table, *stat->set ? "Stats in " : "",
                                       *stat->set ? stat->set : "Stats");
        set = stat->set;
        add_stat(report, &table, stat);
        left--;
    }
    if (shown < count)
        lw_table_add_more(&table, count - shown);
    lw_table_end(&table);
}
