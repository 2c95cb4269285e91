/* The tables of waits and of threads, from sampled stacks. */
#include "profile/ranked.h"
#include "render/sections/places.h"
#include "render/sections/sections.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_WAITS = 6,
    MOST_THREADS = 7,
    IDLE = LW_ACTIVITIES, /* The columns of a thread that follow its activities. */
    QUEUED
};

#define SMALLEST_SHARE 0.01 /* Of the wall time, for the summary to show a time. */

static double least_shown_ns(const struct lw_report *report)
{
    double wall_ns = report->profile->usage.wall_ns.value;
    return report->asked->view == LAPWING_VIEW_DEFAULT && wall_ns > 0 ? SMALLEST_SHARE * wall_ns
                                                                      : 0;
}

static void add_wait(struct lw_report *report, struct lw_table *table, struct lw_strings *labels,
                     const struct lw_wait *wait)
{
    char tail[256] = "";
    if (wait->called != LW_NO_INDEX)
        snprintf(tail, sizeof tail, "› %s", report->profile->stacks.functions[wait->called].name);
    struct lw_row *row =
        lw_table_add_row(table, lw_place_label(report, labels, "", wait->place, tail));
    snprintf(row->cells[0].figure.text, sizeof row->cells[0].figure.text, "%s",
             wait->is_idle ? "idle" : lw_activities[wait->activity]);
    if (wait->threads > 1)
        row->cells[1].figure = lw_units_count(wait->threads);
    row->cells[2].figure = lw_units_time(wait->ns);
    row->style = wait->is_idle ? LW_STYLE_FAINT : LW_STYLE_PLAIN;
}

static void print_idle(struct lw_report *report, const struct lw_wait *longest)
{
    struct lw_page *page = &report->page;
    const struct lw_stacks *stacks = &report->profile->stacks;
    uint64_t threads = 0;
    for (size_t i = 0; i < stacks->thread_count; i++)
        threads += stacks->threads[i].idle_ns > 0 ? stacks->threads[i].members : 0;
    lw_page_style(page, LW_STYLE_FAINT);
    lw_page_termf(page, "%s idle thread%s", lw_units_count(threads).text, lw_plural(threads));
    lw_page_termf(page, "waited %s", lw_units_time(stacks->all.idle_ns).text);
    lw_page_words(page, "for work, longest in");
    lw_print_place(report, longest->place);
    lw_page_put(page, ".");
    lw_page_end_line(page);
}

static void print_waits(struct lw_report *report)
{
    static const struct lw_column columns[] = {
        {"for", 2, false}, {"threads", 1, false}, {"blocked", 3, false}};
    const struct lw_stacks *stacks = &report->profile->stacks;
    bool is_summary = report->asked->view == LAPWING_VIEW_DEFAULT;
    size_t busy = 0, count = 0;
    for (; busy < stacks->wait_count && !stacks->waits[busy].is_idle; busy++)
        count += stacks->waits[busy].ns >= least_shown_ns(report);
    count = is_summary ? count : stacks->wait_count;
    size_t shown = lw_report_shown(report, count, MOST_WAITS);
    struct lw_table table;
    if (count && lw_table_begin(&table, &report->page, columns, 3, shown + 2)) {
        struct lw_strings labels = {0};
        lw_table_add_heading(&table, "Waits, sampled");
        for (size_t i = 0; i < shown; i++)
            add_wait(report, &table, &labels, &stacks->waits[i]);
        double rest_ns = 0;
        for (size_t i = shown; i < busy; i++)
            rest_ns += stacks->waits[i].ns;
        if (shown < count)
            lw_table_add_more(&table, busy - shown)->cells[2].figure = lw_units_time(rest_ns);
        lw_table_end(&table);
        lw_strings_free(&labels);
    }
    if (is_summary && busy < stacks->wait_count)
        print_idle(report, &stacks->waits[busy]);
}

static double unidle_ns(const struct lw_sampled_thread *thread)
{
    double ns = -thread->idle_ns;
    for (size_t i = 0; i < LW_ACTIVITIES; i++)
        ns += thread->ns[i];
    return ns;
}

static void add_thread(struct lw_report *report, struct lw_table *table, struct lw_strings *labels,
                       const struct lw_sampled_thread *thread)
{
    char rank[32] = "", which[32], lead[256];
    if (thread->rank >= 0)
        snprintf(rank, sizeof rank, "rank %" PRId64 " ", thread->rank);
    if (thread->members > 1)
        snprintf(which, sizeof which, "×%" PRIu32, thread->members);
    else
        snprintf(which, sizeof which, "%" PRId64, thread->id);
    const char *name = *thread->name ? thread->name : *thread->program ? thread->program : "others";
    bool has_hottest = thread->hottest != LW_NO_INDEX;
    snprintf(lead, sizeof lead, "%s%.100s %s%s", rank, name, which, has_hottest ? ": " : "");
    const char *label =
        has_hottest
            ? lw_place_label(report, labels, lead,
                             lw_place_of_function(&report->profile->stacks, thread->hottest), "")
            : lw_strings_keep(labels, lead, sizeof lead);
    struct lw_row *row = lw_table_add_row(table, label ? label : name);
    for (size_t i = 0; i <= QUEUED; i++) {
        double ns = i == QUEUED ? thread->queued_ns : i == IDLE ? thread->idle_ns : thread->ns[i];
        if (ns > (i == LW_RUNNING ? 0 : least_shown_ns(report)))
            row->cells[i].figure = lw_units_time(ns);
    }
}

/* By CPU time. The summary leaves out those that were idle or brief. */
static size_t rank_threads(const struct lw_report *report, struct lw_ranked *ranked)
{
    const struct lw_stacks *stacks = &report->profile->stacks;
    size_t count = 0;
    for (uint32_t i = 0; i < stacks->thread_count; i++)
        if (!(unidle_ns(&stacks->threads[i]) < least_shown_ns(report)))
            ranked[count++] =
                (struct lw_ranked){.index = i, .key = stacks->threads[i].ns[LW_RUNNING]};
    lw_ranked_sort(ranked, count);
    return count;
}

static void print_threads(struct lw_report *report)
{
    struct lw_column columns[QUEUED + 1] = {
        [IDLE] = {"as idle", 2, false}, [QUEUED] = {"queued", 2, false}};
    for (size_t i = 0; i < LW_ACTIVITIES; i++)
        columns[i] = (struct lw_column){i == LW_RUNNING ? "CPU" : lw_activities[i],
                                        i == LW_RUNNING ? 3 : 1, false};
    const struct lw_stacks *stacks = &report->profile->stacks;
    struct lw_ranked *ranked = calloc(stacks->thread_count + 1, sizeof *ranked);
    if (!ranked) {
        lw_buffer_fail(&report->page.out, LAPWING_ERROR_MEMORY);
        return;
    }
    size_t count = rank_threads(report, ranked),
           shown = lw_report_shown(report, count, MOST_THREADS);
    struct lw_table table;
    if (count > (report->asked->view == LAPWING_VIEW_DEFAULT) &&
        lw_table_begin(&table, &report->page, columns, QUEUED + 1, shown + 2)) {
        struct lw_strings labels = {0};
        lw_table_add_heading(&table, "Threads, and hottest function");
        for (size_t i = 0; i < shown; i++)
            add_thread(report, &table, &labels, &stacks->threads[ranked[i].index]);
        double rest_ns = 0;
        for (size_t i = shown; i < count; i++)
            rest_ns += stacks->threads[ranked[i].index].ns[LW_RUNNING];
        if (shown < count)
            lw_table_add_more(&table, count - shown)->cells[0].figure = lw_units_time(rest_ns);
        lw_table_end(&table);
        lw_strings_free(&labels);
    }
    free(ranked);
}

void lw_print_waits_and_threads(struct lw_report *report)
{
    print_waits(report);
    print_threads(report);
}
