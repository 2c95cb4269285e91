/* The text report's parts, sorted into the page's sections, then the data for its charts. */
#include "cli/html/report.h"

#include "cli/html/data.h"
#include "cli/html/key_figures.h"
#include "render/section_table.h"

#define COSTLIEST "Costliest scopes"

enum {
    MOST_NAMES = 10
};

static void print_key_figures(struct lw_report *report)
{
    cli_html_key_figures(&report->page, report->profile);
}

static void print_costliest(struct lw_report *report)
{
    if (!lw_profile_model_trial(report->profile))
        lw_print_costliest(report, COSTLIEST, MOST_NAMES);
}

/* Ends the last section by saying where the rows are that it folded. */
static void begin_section(struct lw_report *report, const char *id, const char *title)
{
    if (report->abridged) {
        lw_page_end_line(&report->page);
        lw_page_style(&report->page, LW_STYLE_FAINT);
        lw_page_words(&report->page, "Some rows are folded. The JSON report has them all.");
    }
    report->abridged = false;
    cli_html_section(&report->page, id, title);
}

/* web/page.js has the order in which these stand among the sections that modules add. */
static void print_sections(struct lw_report *report)
{
    const struct {
        const char *id, *title; /* Without an id, it continues the part before. */
        void (*print_last)(struct lw_report *report); /* What only a page has. */
    } parts[LW_PAGE_PARTS] = {
        [LW_PAGE_HEADLINE] = {"summary", NULL, print_key_figures},
        [LW_PAGE_TOKENS] = {"tokens", "Tokens", NULL},
        [LW_PAGE_BENCHMARKS] = {"benchmarks",
                                report->profile->trial_count > 1 ? "Benchmarks" : "Benchmark",
                                NULL},
        [LW_PAGE_GPUS] = {"gpus", "GPUs", NULL},
        [LW_PAGE_PHASES] = {"phases", "Phases", NULL},
        [LW_PAGE_STACKS] = {"stacks", "Sampled stacks", NULL},
        [LW_PAGE_SCOPES] = {"scopes", COSTLIEST, print_costliest},
        [LW_PAGE_RANKS] = {"ranks", "Ranks", NULL},
        [LW_PAGE_BARRIERS] = {"barriers", "Barriers", NULL},
        [LW_PAGE_STATS] = {"stats", "Stats", NULL},
        [LW_PAGE_RESOURCES] = {"resources", "Resources", NULL},
        [LW_PAGE_MACHINE] = {"machine", "Machine and settings", NULL},
    };
    for (enum lw_page_part part = LW_PAGE_HEADLINE; part < LW_PAGE_PARTS; part++) {
        if (parts[part].id)
            begin_section(report, parts[part].id, parts[part].title);
        for (size_t i = 0; i < lw_section_count; i++)
            if (lw_sections[i].page == part &&
                lw_section_is_in_summary(&lw_sections[i], report->profile))
                lw_sections[i].print(report);
        if (parts[part].print_last)
            parts[part].print_last(report);
    }
    begin_section(report, NULL, NULL);
}

static int print_page(const lapwing_profile *profile, FILE *stream)
{
    lapwing_report_options asked = LAPWING_INIT(lapwing_report_options);
    struct lw_report report = {.profile = profile, .asked = &asked};
    cli_html_begin(&report.page, stream, "report",
                   profile->process_count ? profile->processes[0].command : NULL);
    if (lw_view_compute(profile, &asked, true, &report.view))
        print_sections(&report);
    else
        lw_buffer_fail(&report.page.out, LAPWING_ERROR_MEMORY);
    lw_view_free(&report.view);
    cli_html_data(&report.page, "report", cli_html_write_report, profile);
    cli_html_data(&report.page, "scopes", cli_html_write_scopes, profile);
    if (profile->stacks.count)
        cli_html_data(&report.page, "stacks", cli_html_write_stacks, profile);
    cli_html_data(&report.page, "timeline", cli_html_write_timeline, profile);
    return cli_html_end(&report.page);
}

int cli_print_profile(const lapwing_profile *profile, FILE *stream,
                      const lapwing_report_options *options)
{
    return options && options->format == LW_FORMAT_HTML
               ? print_page(profile, stream)
               : lapwing_profile_print(profile, stream, options);
}
