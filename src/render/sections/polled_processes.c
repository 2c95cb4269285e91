/* The largest processes of a command's tree. */
#include "render/sections/sections.h"

#include "render/data/reasons.h"

#include <inttypes.h>

/* The kernel's peak and a reading's differ by this much for the same process. */
#define PEAK_TOLERANCE 1.1
#define PEAK_TOLERANCE_BYTES (1024.0 * 1024)

enum {
    MOST_ROWS = 6
};

enum {
    PID,
    CPU,
    PEAK,
    COLUMN_COUNT
};

static const struct lw_column columns[COLUMN_COUNT] = {
    [PID] = {"pid", 1, false}, [CPU] = {"CPU", 2, false}, [PEAK] = {"peak RSS", 3, false}};

static void add_member(struct lw_table *table, const struct lw_member *member)
{
    struct lw_cell *cells =
        lw_table_add_row(table, *member->command ? member->command : member->name)->cells;
    snprintf(cells[PID].figure.text, sizeof cells[PID].figure.text, "%" PRId64, member->pid);
    cells[CPU].figure = lw_units_time(member->cpu_ns);
    cells[PEAK] = lw_cell_of(lw_units_bytes(member->peak_rss), LW_MEMBER_PEAK_REASON);
}

static void print_unseen_peak(struct lw_report *report)
{
    struct lw_page *page = &report->page;
    double peak = report->profile->usage.peak_rss.value;
    if (!(peak > report->profile->tree.members->peak_rss * PEAK_TOLERANCE + PEAK_TOLERANCE_BYTES))
        return;
    lw_page_style(page, LW_STYLE_FAINT);
    lw_page_words(page, "No sample saw which process reached");
    lw_page_termf(page, "%s:", lw_units_bytes(peak).text);
    lw_page_words(page, "try a shorter --interval.");
    lw_page_end_line(page);
}

void lw_print_polled_processes(struct lw_report *report)
{
    const struct lw_process_tree *tree = &report->profile->tree;
    size_t shown = lw_report_shown(report, tree->member_count, MOST_ROWS);
    struct lw_table table;
    if (tree->member_count < 2 ||
        !lw_table_begin(&table, &report->page, columns, COLUMN_COUNT, shown + 2))
        return;
    lw_table_add_heading(&table, "Processes, as sampled");
    for (size_t i = 0; i < shown; i++)
        add_member(&table, &tree->members[i]);
    if (shown < tree->processes_seen)
        lw_table_add_more(&table, tree->processes_seen - shown);
    lw_table_end(&table);
    print_unseen_peak(report);
}
