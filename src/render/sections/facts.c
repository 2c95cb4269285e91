/* The facts that a program or Lapwing noted, such as settings and the processor. */
#include "render/sections/sections.h"

enum {
    MOST_FACTS = 40
};

/* The machine is part of a benchmark's result. A run's summary is shorter without it. */
static bool is_fact_wanted(const struct lw_report *report, const struct lw_fact *fact)
{
    static const char *const of_machine[] = {"processor", "governor", "system", "lapwing", "CPUs"};
    for (size_t i = 0; i < sizeof of_machine / sizeof *of_machine; i++)
        if (strcmp(fact->key, of_machine[i]) == 0)
            return report->page.html || report->profile->trial_count > 0;
    return true;
}

static void print_fact(struct lw_page *page, const struct lw_fact *fact, int key_width)
{
    lw_page_begin_item(page);
    lw_page_style(page, LW_STYLE_FAINT);
    lw_page_put_fitted(page, fact->key, key_width, LW_NO_FOCUS);
    lw_page_put(page, page->markdown ? ":" : "");
    lw_page_style(page, LW_STYLE_PLAIN);
    page->indent = key_width + 2;
    lw_page_move_to(page, page->indent);
    lw_page_words(page, fact->value);
    if (fact->candidate && strcmp(fact->candidate, fact->value) != 0) {
        lw_page_style(page, LW_STYLE_FAINT);
        lw_page_put(page, ",");
        lw_page_term(page, "in");
        lw_page_term(page, fact->candidate);
    }
    lw_page_end_line(page);
}

void lw_print_facts(struct lw_report *report)
{
    struct lw_page *page = &report->page;
    const struct lw_fact *first[MOST_FACTS];
    size_t count = 0;
    for (size_t i = 0; i < report->profile->fact_count; i++) {
        const struct lw_fact *fact = &report->profile->facts[i];
        if (is_fact_wanted(report, fact) && count++ < MOST_FACTS)
            first[count - 1] = fact;
    }
    size_t shown = count > MOST_FACTS ? MOST_FACTS - 1 : count;
    report->abridged |= shown < count;
    int key_width = 0, widest = page->width / 5 * 2;
    for (size_t i = 0; i < shown; i++) {
        int width = lw_display_width(first[i]->key);
        if (width > key_width)
            key_width = width < widest ? width : widest;
    }
    if (count > 0)
        lw_print_heading(page, "Facts");
    for (size_t i = 0; i < shown; i++)
        print_fact(page, first[i], key_width);
    lw_print_more(page, count - shown);
}
