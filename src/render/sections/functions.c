/* The table of functions, from sampled stacks. */
#include "render/sections/places.h"
#include "render/sections/sections.h"

#include <math.h>

enum {
    MOST_ROWS = 11
};

#define SMALLEST_SHARE 0.005 /* Of a row in the summary. */
#define NEGLIGIBLE_CORES 0.05

enum {
    SELF,
    TOTAL,
    BLOCKED,
    IDLE,
    SHARE,
    MARGIN,
    BAR,
    COLUMN_COUNT
};

static void set_time(struct lw_row *row, const struct lw_stacks *stacks, double ns)
{
    row->cells[SELF].figure = lw_units_time(ns);
    if (!(lw_stacks_whole_ns(stacks) > 0))
        return;
    row->cells[BAR].fraction = fmin(ns / lw_stacks_whole_ns(stacks), 1);
    row->cells[SHARE].figure = lw_units_share(row->cells[BAR].fraction);
}

static void add_function(struct lw_report *report, struct lw_table *table,
                         struct lw_strings *labels, uint32_t index)
{
    const struct lw_stacks *stacks = &report->profile->stacks;
    const struct lw_function *function = &stacks->functions[index];
    struct lw_row *row = lw_table_add_row(
        table, lw_place_label(report, labels, "", lw_place_of_function(stacks, index), ""));
    if (function->self_cpu_ns > 0) {
        set_time(row, stacks, function->self_cpu_ns);
        row->cells[MARGIN].figure =
            lw_share_error(function->self_cpu_error_ns / lw_stacks_whole_ns(stacks));
    }
    if (function->total_cpu_ns > 0)
        row->cells[TOTAL].figure = lw_units_time(function->total_cpu_ns);
    if (report->asked->view == LAPWING_VIEW_DEFAULT)
        return;
    double blocked_ns = function->total_blocked_ns - function->total_idle_ns;
    if (blocked_ns > 0)
        row->cells[BLOCKED].figure = lw_units_time(blocked_ns);
    if (function->total_idle_ns > 0)
        row->cells[IDLE].figure = lw_units_time(function->total_idle_ns);
}

static void print_part(struct lw_page *page, double ns, double whole_ns, const char *words)
{
    if (!(ns > 0 && whole_ns > 0))
        return;
    lw_page_term(page, lw_units_share(fmin(ns / whole_ns, 1)).text);
    lw_page_words(page, words);
}

static void print_sampling(struct lw_page *page, const struct lw_sampling *all)
{
    lw_page_style(page, LW_STYLE_FAINT);
    lw_page_termf(page, "%s sample%s", lw_units_count(all->samples).text, lw_plural(all->samples));
    if (all->is_on_tick)
        lw_page_words(page, "on the kernel's tick, so a loop in step with that may read wrong.");
    else
        lw_page_termf(page, "at %s Hz.", lw_units_count(all->rate_hz).text);
    print_part(page, all->cut_ns, all->cpu_ns, "have a cut stack.");
    print_part(page, all->guessed_ns, all->cpu_ns, "have a guessed caller.");
    lw_page_end_line(page);
}

/* The summary has only functions with CPU time of their own. Returns how many those are. */
static size_t count_rows(struct lw_report *report, size_t *shown)
{
    const struct lw_stacks *stacks = &report->profile->stacks;
    size_t count = 0, large = 0;
    if (report->asked->view != LAPWING_VIEW_DEFAULT)
        return *shown = stacks->function_count;
    for (; count < stacks->function_count && stacks->functions[count].self_cpu_ns > 0; count++)
        large += stacks->functions[count].self_cpu_ns >= SMALLEST_SHARE * stacks->all.cpu_ns;
    *shown = lw_report_shown(report, count, MOST_ROWS);
    if (!report->page.html && large && large < *shown && large + 1 < count) {
        *shown = large;
        report->abridged = true;
    }
    return count;
}

void lw_print_functions(struct lw_report *report)
{
    static const struct lw_column columns[COLUMN_COUNT] = {[SELF] = {"self CPU", 5, false},
                                                           [TOTAL] = {"total CPU", 3, false},
                                                           [BLOCKED] = {"blocked", 2, false},
                                                           [IDLE] = {"idle", 1, false},
                                                           [SHARE] = {"share", 6, false},
                                                           [MARGIN] = {"error", 4, false},
                                                           [BAR] = {"", 0, true}};
    const struct lw_stacks *stacks = &report->profile->stacks;
    size_t shown, count = count_rows(report, &shown);
    bool has_unexplained = stacks->all.unexplained_ns > SMALLEST_SHARE * stacks->all.cpu_ns;
    bool hardly_ran =
        stacks->all.unexplained_ns < NEGLIGIBLE_CORES * report->profile->usage.wall_ns.value;
    struct lw_table table;
    if ((count == 0 && (!has_unexplained || hardly_ran)) ||
        !lw_table_begin(&table, &report->page, columns, COLUMN_COUNT, shown + 3))
        return;
    struct lw_strings labels = {0};
    lw_table_add_heading(&table, "Functions, sampled");
    for (uint32_t i = 0; i < shown; i++)
        add_function(report, &table, &labels, i);
    double rest_ns = 0;
    for (size_t i = shown; i < count; i++)
        rest_ns += stacks->functions[i].self_cpu_ns;
    if (shown < count)
        set_time(lw_table_add_more(&table, count - shown), stacks, rest_ns);
    if (has_unexplained) {
        struct lw_row *row = lw_table_add_row(&table, "(unexplained)");
        row->style = LW_STYLE_FAINT;
        set_time(row, stacks, stacks->all.unexplained_ns);
    }
    lw_table_end(&table);
    lw_strings_free(&labels);
    print_sampling(&report->page, &stacks->all);
}
