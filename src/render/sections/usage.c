/* The command, and the figures of the run as a whole. */
#include "render/sections/sections.h"

#include "render/data/reasons.h"

#include <math.h>

/* Adds "label value" to a line of them, or starts another line. */
static void print_pair(struct lw_page *page, const char *label, const char *value, const char *unit)
{
    if (page->html) {
        page->html->figure(page, label, value, unit);
        return;
    }
    int width = lw_display_width(label) + 1 + lw_display_width(value) + lw_display_width(unit);
    if (page->markdown && page->column > 0)
        lw_page_term(page, "·");
    if (page->column > 0 && page->column + 3 + width > page->width)
        lw_page_end_line(page);
    else if (page->column > 0)
        lw_page_move_to(page, page->column + 3);
    lw_page_style(page, LW_STYLE_FAINT);
    lw_page_put(page, label);
    lw_page_style(page, LW_STYLE_PLAIN);
    lw_page_move_to(page, page->column + 1);
    lw_page_put(page, value);
    lw_page_put(page, unit);
}

/* One footnote for each run of figures that are unknown for the same reason. */
static void print_unknown_usage(struct lw_page *page, const struct lw_usage *usage)
{
    static const char *const labels[] = {"wall", "CPU", "peak RSS"};
    const struct lw_figure *figures[] = {&usage->wall_ns, &usage->cpu_cores, &usage->peak_rss,
                                         NULL};
    for (size_t i = 0; figures[i]; i++) {
        if (!isnan(figures[i]->value))
            continue;
        lw_page_style(page, LW_STYLE_FAINT);
        page->indent = 2;
        if (page->column == 0)
            lw_page_term(page, "?");
        const char *reason = lw_figure_reason(figures[i]);
        const struct lw_figure *next = figures[i + 1];
        bool shared = next && isnan(next->value) && strcmp(lw_figure_reason(next), reason) == 0;
        lw_page_termf(page, "%s%c", labels[i], shared ? ',' : ':');
        if (shared)
            continue;
        lw_page_words(page, reason);
        lw_page_end_line(page);
    }
}

static void print_process_totals(struct lw_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    uint64_t recorded = 0, threads = 0, running = 0;
    double recording_bytes = 0;
    for (size_t i = 0; i < profile->process_count; i++) {
        recorded += profile->processes[i].members;
        threads += profile->processes[i].threads;
        running += profile->processes[i].state == LW_PROCESS_RUNNING;
        recording_bytes += fmax(profile->processes[i].recording_bytes, 0);
    }
    uint64_t seen = profile->tree.processes_seen;
    uint64_t processes = seen > recorded ? seen : recorded;
    if (profile->repeats.count > 1 && !profile->trial_count)
        print_pair(&report->page, "runs", lw_units_count(profile->repeats.count).text, "");
    if (profile->rank_count > 1)
        print_pair(&report->page, "ranks", lw_units_count(profile->rank_count).text, "");
    if (processes > 1)
        print_pair(&report->page, "processes", lw_units_count(processes).text, "");
    if (threads > 1)
        print_pair(&report->page, "threads", lw_units_count(threads).text, "");
    if (recording_bytes > 0)
        print_pair(&report->page, "recording", lw_units_bytes(recording_bytes).text, "");
    if (running > 0)
        print_pair(&report->page, "still", "running", "");
}

static void print_command(struct lw_report *report)
{
    const char *command = report->profile->processes[0].command;
    if (!command || !*command)
        return;
    if (report->page.html)
        report->page.html->begin_block(&report->page, "<p class=\"command\">", "</p>");
    lw_page_put(&report->page, command);
    lw_page_end_line(&report->page);
}

static void print_bounded(struct lw_page *page, const char *label, bool is_least,
                          struct lw_quantity figure)
{
    print_pair(page, label, lw_units_marked(is_least, "≥", figure).text, "");
}

/* What is 0 is left out. */
static void print_work(struct lw_page *page, const struct lw_usage *usage)
{
    if (!(usage->user_ns.value + usage->system_ns.value > 0))
        return;
    for (const struct lw_figure_spec *spec = lw_usage_figures; spec->key; spec++) {
        double value = lw_figure_of(spec, usage).value;
        if (spec->traits & LW_FIGURE_PLUS_NEXT)
            value += lw_figure_of(spec + 1, usage).value;
        bool is_least = usage->wall_is_lower_bound ||
                        (usage->cpu_is_lower_bound && !(spec->traits & LW_FIGURE_OF_CGROUP));
        if (spec->label && (value > 0 || spec->traits & LW_FIGURE_SHOWN_AT_ZERO))
            print_bounded(page, spec->label, is_least, lw_quantity_in(spec->unit, value));
    }
}

static void print_footnote(struct lw_page *page, bool applies, const char *mark, const char *note)
{
    if (!applies)
        return;
    lw_page_style(page, LW_STYLE_FAINT);
    page->indent = 2;
    lw_page_term(page, mark);
    lw_page_words(page, note);
    lw_page_end_line(page);
}

static void print_resources(struct lw_page *page, const struct lw_usage *usage)
{
    print_pair(
        page, "CPU",
        lw_units_marked(usage->cpu_is_lower_bound, "≥", lw_units_cores(usage->cpu_cores.value))
            .text,
        " cores");
    print_bounded(page, "peak RSS", usage->wall_is_lower_bound || usage->cpu_is_lower_bound,
                  lw_units_bytes(usage->peak_rss.value));
    if (!isnan(usage->peak_pss.value))
        print_pair(
            page, "peak PSS",
            lw_units_marked(usage->pss_is_estimated, "~", lw_units_bytes(usage->peak_pss.value))
                .text,
            "");
}

void lw_print_usage(struct lw_report *report)
{
    struct lw_page *page = &report->page;
    const struct lw_usage *usage = &report->profile->usage;
    if (report->profile->process_count == 0)
        return;
    lw_page_end_line(page);
    print_command(report);
    print_bounded(page, "wall", usage->wall_is_lower_bound, lw_units_time(usage->wall_ns.value));
    bool is_imported = lw_profile_is_imported(report->profile);
    if (!is_imported)
        print_resources(page, usage);
    /* On a page the first line is of large tiles, and the rest is detail. */
    if (page->html)
        lw_page_end_line(page);
    print_process_totals(report);
    if (!page->html)
        lw_page_end_line(page);
    print_work(page, usage);
    if (page->column > 0 || page->html)
        lw_page_end_line(page);
    print_footnote(page, usage->wall_is_lower_bound, "≥", LW_UNSEEN_END_NOTE);
    print_footnote(page, usage->cpu_is_lower_bound, "≥", LW_DROPPED_WORK_NOTE);
    print_footnote(page, usage->pss_is_estimated, "~", LW_ESTIMATED_PSS_NOTE);
    if (!is_imported)
        print_unknown_usage(page, usage);
}
