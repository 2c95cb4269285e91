#include "render/sections/report.h"

#include "base/utf8.h"

enum {
    MOST_ROWS_ON_A_PAGE = 500,
    MOST_PATH_STEPS = 6,
    LONGEST_OWNER = 49, /* In bytes. */
};

size_t lw_report_listed(struct lw_report *report, size_t count, size_t most)
{
    if (report->asked->view != LAPWING_VIEW_DEFAULT)
        return count;
    report->abridged |= count > most;
    return count > most ? most - 1 : count;
}

size_t lw_report_shown(struct lw_report *report, size_t count, size_t most)
{
    return lw_report_listed(report, count, report->page.html ? MOST_ROWS_ON_A_PAGE : most);
}

struct lw_quantity lw_quantity_in(enum lw_unit unit, double value)
{
    switch (unit) {
    case LW_IN_EVENTS:
        return value >= 0 && value < 0x1p63 ? lw_units_count((uint64_t)value)
                                            : lw_units_value(value);
    case LW_IN_NS:
        return lw_units_time(value);
    case LW_IN_BYTES:
        return lw_units_bytes(value);
    case LW_IN_SHARE:
        return lw_units_share(value);
    default:
        return lw_units_value(value);
    }
}

struct lw_row *lw_table_add_candidate_row(struct lw_table *table, const char *name,
                                          const char *candidate)
{
    struct lw_row *row = lw_table_add_row(table, candidate ? NULL : name);
    if (!candidate)
        return row;
    /* Candidates differ most often at their ends. */
    size_t size = strlen(candidate);
    const char *end = candidate + (size > LONGEST_OWNER ? size - LONGEST_OWNER : 0);
    while (end > candidate && lw_utf8_continues(*end))
        end++;
    snprintf(row->label, sizeof row->label, "%.40s (%s%.49s)", name, end > candidate ? "…" : "",
             end);
    return row;
}

/* A name in a path, and how many times in a row it is there. */
struct step {
    const char *name;
    size_t repeats;
};

/* Reads the step that ends at `*scope`, and moves on to its caller. */
static struct step take_step(const struct lw_scope *scopes, uint32_t *scope)
{
    struct step step = {scopes[*scope].name, 0};
    for (; *scope != LW_NO_INDEX && strcmp(scopes[*scope].name, step.name) == 0; step.repeats++)
        *scope = scopes[*scope].parent;
    return step;
}

void lw_print_path(struct lw_report *report, uint32_t scope)
{
    struct step steps[MOST_PATH_STEPS]; /* Innermost first. The last is always the outermost. */
    size_t length = 0, skipped = 0;
    while (scope != LW_NO_INDEX) {
        if (length == MOST_PATH_STEPS)
            skipped += steps[--length].repeats;
        steps[length++] = take_step(report->profile->scopes, &scope);
    }
    for (size_t i = length; i-- > 0;) {
        lw_page_term(&report->page, steps[i].name);
        if (steps[i].repeats > 1)
            lw_page_termf(&report->page, "×%s", lw_units_count(steps[i].repeats).text);
        if (i > 0)
            lw_page_term(&report->page, "›");
        if (i == length - 1 && skipped > 0)
            lw_page_termf(&report->page, "(%s more) ›", lw_units_count(skipped).text);
    }
}

const char *lw_part_owner(const struct lw_part *part)
{
    if (part->side == LW_MAIN)
        return part->threads > 1 ? "the main threads'" : "the main thread's";
    return part->side == LW_WORKERS ? "the workers'" : "the";
}

void lw_print_sides_note(struct lw_report *report)
{
    struct lw_page *page = &report->page;
    if (!report->view.sides)
        return;
    lw_page_style(page, LW_STYLE_FAINT);
    lw_page_words(
        page, "Workers are other threads and child processes. Their shares are of their own time.");
    lw_page_end_line(page);
}

void lw_print_heading(struct lw_page *page, const char *title)
{
    lw_page_begin_heading(page);
    lw_page_put(page, title);
    lw_page_end_line(page);
}

void lw_print_more(struct lw_page *page, size_t count)
{
    if (count == 0)
        return;
    lw_page_style(page, LW_STYLE_FAINT);
    lw_page_termf(page, "%s more", lw_units_count(count).text);
    lw_page_end_line(page);
}

void lw_print_aside(struct lw_page *page, const char *words)
{
    lw_page_end_line(page);
    if (page->html)
        page->html->begin_block(page, "<p class=\"advice\">", "</p>");
    else
        lw_page_style(page, LW_STYLE_FAINT);
    lw_page_words(page, words);
    lw_page_end_line(page);
}
