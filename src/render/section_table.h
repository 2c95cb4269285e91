/* The table of a report's sections, from which every format and --view takes them. */
#ifndef LW_RENDER_SECTION_TABLE_H
#define LW_RENDER_SECTION_TABLE_H

#include "render/data/csv.h"
#include "render/data/json.h"
#include "render/formats.h"
#include "render/sections/sections.h"

enum {
    LW_SECTION_ONLY_IN_VIEW = 1, /* The summary leaves it out. */
    /* A model's scopes are its phases and operators, and its processes are our own workers. */
    LW_SECTION_NOT_FOR_MODELS = 2,
    LW_SECTION_IS_TREE = 4 /* Folded stacks can show it. */
};

/* The parts of the HTML page, in order. cli/html/report.c has their titles. */
enum lw_page_part {
    LW_NOT_ON_PAGE,
    LW_PAGE_HEADLINE,
    LW_PAGE_SUMMARY,
    LW_PAGE_TOKENS,
    LW_PAGE_BENCHMARKS,
    LW_PAGE_GPUS,
    LW_PAGE_PHASES,
    LW_PAGE_STACKS,
    LW_PAGE_SCOPES,
    LW_PAGE_RANKS,
    LW_PAGE_BARRIERS,
    LW_PAGE_STATS,
    LW_PAGE_RESOURCES,
    LW_PAGE_MACHINE,
    LW_PAGE_PARTS
};

/* A section leaves out what it does not have. */
struct lw_section {
    void (*print)(struct lw_report *report); /* As text, Markdown or HTML. */
    enum lw_page_part page;
    struct {
        lw_json_section *put;
        size_t place; /* Among the sections, from 1. Those with 0 come last. */
    } json;
    unsigned traits;

    /* The rest make it a view. */
    lapwing_view view;
    const char *name; /* For --view. */
    unsigned takes;   /* The LW_TAKES options that apply. */
    void (*csv)(struct lw_csv *csv);
    const char *if_empty;
    void (*print_after)(struct lw_report *report);
};

/* In the order of the text report. */
extern const struct lw_section lw_sections[];
extern const size_t lw_section_count;

/* Views count up from LAPWING_VIEW_DEFAULT, which has no name. Null past the last. */
const struct lw_section *lw_section_of_view(lapwing_view view);

bool lw_section_is_in_summary(const struct lw_section *section,
                              const struct lapwing_profile *profile);

#endif
