/* The tables of kernels, of copies and fills, and of the scopes that launched them. */
#include "render/sections/sections.h"

#include "render/data/reasons.h"
#include "render/sections/kernel_names.h"

#include <stdlib.h>

enum {
    MOST_KERNELS = 8,
    MOST_COPIES = 3,
    MOST_LAUNCHERS = 6,
    ROOMY_PAGE = 100 /* On a narrower one, the names need the room of the lesser columns. */
};

enum {
    RUNS,
    TOTAL,
    P50,
    MAX,
    SHARE,
    COLUMN_COUNT
};

/* Work that overlaps on several streams is added up. */
static double all_work_ns(const struct lapwing_profile *profile)
{
    double ns = 0;
    for (size_t i = 0; i < profile->work_count; i++)
        ns += profile->work[i].time.total;
    return ns;
}

static void fill_totals(struct lw_cell *cells, uint64_t runs, double ns, double whole_ns)
{
    cells[RUNS].figure = lw_units_count(runs);
    cells[TOTAL].figure = lw_units_time(ns);
    if (whole_ns > 0)
        cells[SHARE].figure = lw_units_share(ns / whole_ns);
}

static void add_work(struct lw_report *report, struct lw_table *table, char **names,
                     bool of_kernels)
{
    const struct lapwing_profile *profile = report->profile;
    size_t count = 0;
    for (size_t i = 0; i < profile->work_count; i++)
        count += lw_work_is_kernel(&profile->work[i]) == of_kernels;
    if (count == 0)
        return;
    size_t shown = lw_report_shown(report, count, of_kernels ? MOST_KERNELS : MOST_COPIES);
    double whole_ns = all_work_ns(profile), rest_ns = 0;
    uint64_t rest_runs = 0;
    lw_table_add_heading(table, of_kernels ? "Kernels" : "Copies and fills");
    for (size_t i = 0, seen = 0; i < profile->work_count; i++) {
        const struct lw_summary *time = &profile->work[i].time;
        if (lw_work_is_kernel(&profile->work[i]) != of_kernels)
            continue;
        if (seen++ >= shown) {
            rest_runs += time->count;
            rest_ns += time->total;
            continue;
        }
        struct lw_cell *cells = lw_table_add_row(table, names[i])->cells;
        fill_totals(cells, time->count, time->total, whole_ns);
        cells[P50] =
            lw_cell_of(lw_units_time(lw_summary_quantile(time, 0.5)), lw_time_reason(time));
        if (report->page.width >= ROOMY_PAGE)
            cells[MAX] = lw_cell_of(lw_units_time(time->max), lw_time_reason(time));
    }
    if (shown < count)
        fill_totals(lw_table_add_more(table, count - shown)->cells, rest_runs, rest_ns, whole_ns);
}

void lw_print_kernels(struct lw_report *report)
{
    static const struct lw_column columns[COLUMN_COUNT] = {[RUNS] = {"runs", 3, false},
                                                           [TOTAL] = {"total", 5, false},
                                                           [P50] = {"p50", 2, false},
                                                           [MAX] = {"max", 1, false},
                                                           [SHARE] = {"share", 4, false}};
    char **names = report->profile->work_count ? lw_kernel_names(report) : NULL;
    struct lw_table table;
    if (names && lw_table_begin(&table, &report->page, columns, COLUMN_COUNT, SIZE_MAX)) {
        add_work(report, &table, names, true);
        add_work(report, &table, names, false);
        lw_table_end(&table);
    }
    free((void *)names);
}

/* `ranking` has indexes into the flat list. */
static void print_launchers(struct lw_report *report, const struct lw_ranked *ranking, size_t count)
{
    static const struct lw_column columns[COLUMN_COUNT] = {[RUNS] = {"launches", 1, false},
                                                           [TOTAL] = {"GPU self", 3, false},
                                                           [SHARE] = {"share", 2, false}};
    size_t shown = lw_report_shown(report, count, MOST_LAUNCHERS);
    struct lw_table table;
    if (count == 0 || !lw_table_begin(&table, &report->page, columns, COLUMN_COUNT, shown + 2))
        return;
    double whole_ns = all_work_ns(report->profile), rest_ns = 0;
    uint64_t rest_launches = 0;
    lw_table_add_heading(&table, "Operators, by GPU time");
    for (size_t i = 0; i < count; i++) {
        const struct lw_scope *scope = &report->profile->flat[ranking[i].index];
        if (i < shown) {
            fill_totals(lw_table_add_row(&table, scope->name)->cells, scope->launches,
                        scope->device_self_ns, whole_ns);
        } else {
            rest_launches += scope->launches;
            rest_ns += scope->device_self_ns;
        }
    }
    if (shown < count)
        fill_totals(lw_table_add_more(&table, count - shown)->cells, rest_launches, rest_ns,
                    whole_ns);
    lw_table_end(&table);
}

static void print_unlaunched(struct lw_page *page, double ns, double whole_ns)
{
    lw_page_end_line(page);
    lw_page_style(page, LW_STYLE_FAINT);
    lw_page_termf(page, "%s of the GPU's work (%s)", lw_units_time(ns).text,
                  lw_units_share(ns / whole_ns).text);
    lw_page_words(page, "has no launch in the trace, so it is under no scope.");
    lw_page_end_line(page);
}

void lw_print_launchers(struct lw_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    if (!profile->work_count)
        return;
    struct lw_ranked *ranking = calloc(profile->flat_count + 1, sizeof *ranking);
    if (!ranking) {
        lw_buffer_fail(&report->page.out, LAPWING_ERROR_MEMORY);
        return;
    }
    size_t count = 0;
    double whole_ns = all_work_ns(profile), unlaunched_ns = whole_ns;
    for (uint32_t i = 0; i < profile->flat_count; i++) {
        if (profile->flat[i].launches)
            ranking[count++] = (struct lw_ranked){0, i, profile->flat[i].device_self_ns};
        unlaunched_ns -= profile->flat[i].device_self_ns;
    }
    lw_ranked_sort(ranking, count);
    print_launchers(report, ranking, count);
    if (unlaunched_ns >= 1)
        print_unlaunched(&report->page, unlaunched_ns, whole_ns);
    free(ranking);
}
