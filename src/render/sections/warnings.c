/* Warnings, and the advice for a recording that is empty. */
#include "render/sections/sections.h"

enum {
    MOST_WARNINGS = 10
};

void lw_print_warnings(struct lw_report *report)
{
    struct lw_page *page = &report->page;
    size_t count = report->profile->warning_count,
           shown = lw_report_listed(report, count, MOST_WARNINGS);
    if (count > 0)
        lw_page_end_line(page);
    for (size_t i = 0; i < shown; i++) {
        page->indent = 2;
        lw_page_style(page, LW_STYLE_WARNING);
        lw_page_term(page, "warning:");
        lw_page_style(page, LW_STYLE_PLAIN);
        lw_page_words(page, report->profile->warnings[i].message);
        lw_page_end_line(page);
    }
    lw_print_more(page, count - shown);
}

#define NO_SCOPES "No scopes were recorded. "
#define SAMPLE "To see where the time goes with no edit, use lapwing run --stacks. "
#define ADD_SCOPES                                                                           \
    NO_SCOPES SAMPLE "For scopes, add LAPWING_SCOPE(\"name\") to the program and link with " \
                     "-llapwing."
/* A process that may not write leaves no file, and so no warning. */
#define ALLOW_WRITING " If it has scopes, check that its user may write to the recording's folder."

static const char *const suggestions[LW_SUGGESTIONS] = {
    [LW_SUGGEST_C] = ADD_SCOPES ALLOW_WRITING,
    [LW_SUGGEST_PYTHON] =
        NO_SCOPES SAMPLE "For scopes, install lapwing-profiler, import lapwing, "
                         "and put code under with lapwing.scope(\"name\")." ALLOW_WRITING,
    [LW_SUGGEST_MPI] = NO_SCOPES "The program loaded MPI. To time its calls and find the rank that "
                                 "the others wait for, use lapwing run --mpi. It needs no edit.",
    [LW_SUGGEST_TORCH] = NO_SCOPES "The program loaded PyTorch. To time its steps, modules and "
                                   "operators, use lapwing run --torch. It needs no edit."};

void lw_print_advice_if_empty(struct lw_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    bool is_of_trace = profile->process_count && lw_process_is_imported(profile->processes);
    if (profile->scope_count == 0 && profile->phase_count == 0 && profile->stat_count == 0 &&
        profile->barrier_count == 0 && profile->stacks.sampling_count == 0 &&
        !lw_profile_was_off(profile) && !lw_profile_is_damaged(profile) && !is_of_trace)
        lw_print_aside(&report->page, profile->tree.was_watched
                                          ? suggestions[profile->tree.suggestion]
                                          : ADD_SCOPES);
}
