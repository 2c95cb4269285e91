/* The text report's parts, sorted into the page's sections, then the data for its charts. */
#include "cli/html/report.h"

#include "cli/cli.h"
#include "cli/html/data.h"
#include "cli/html/key_figures.h"
#include "render/sections/sections.h"

#include <unistd.h>

#define COSTLIEST "Costliest scopes"

enum {
    MOST_NAMES = 10
};

static void print_summary(struct lw_report *report)
{
    lw_print_headline(report);
    lw_print_model_findings(report);
    cli_html_key_figures(&report->page, report->profile);
    lw_print_usage(report);
    lw_print_warnings(report);
    lw_print_open_stacks(report);
    lw_print_advice_if_empty(report);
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
    lw_html_section(&report->page, id, title);
}

/* web/page.js has the order in which these stand among the sections that modules add. */
static void print_sections(struct lw_report *report)
{
    bool is_of_models = lw_profile_model_trial(report->profile);
    begin_section(report, "summary", NULL);
    print_summary(report);
    begin_section(report, "benchmarks",
                  report->profile->trial_count > 1 ? "Benchmarks" : "Benchmark");
    lw_print_trials(report);
    lw_print_models(report);
    begin_section(report, "phases", "Phases");
    lw_print_phases(report);
    begin_section(report, "scopes", COSTLIEST);
    if (!is_of_models)
        lw_print_costliest(report, COSTLIEST, MOST_NAMES);
    begin_section(report, "ranks", "Ranks");
    lw_print_ranks(report);
    begin_section(report, "barriers", "Barriers");
    lw_print_barriers(report);
    begin_section(report, "stats", "Stats");
    lw_print_stats(report);
    lw_print_counters(report);
    begin_section(report, "resources", "Resources");
    lw_print_gpus(report);
    lw_print_series(report);
    if (!is_of_models)
        lw_print_sampled_processes(report);
    begin_section(report, "machine", "Machine and settings");
    lw_print_facts(report);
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
    cli_html_data(&report.page, "timeline", cli_html_write_timeline, profile);
    return cli_html_end(&report.page);
}

int cli_print_profile(const lapwing_profile *profile, FILE *stream,
                      const lapwing_report_options *options)
{
    return options && options->format == CLI_FORMAT_HTML
               ? print_page(profile, stream)
               : lapwing_profile_print(profile, stream, options);
}

int cli_html_check_output(lapwing_format format, const char *file)
{
    if (format != CLI_FORMAT_HTML || file || !isatty(STDOUT_FILENO))
        return CLI_OK;
    return cli_fail("a page is for a browser: send it to a file, as with > report.html");
}

const char *cli_html_conflict(const lapwing_report_options *options)
{
    bool chooses = options->view || options->order || options->depth || options->min_share > 0 ||
                   options->group_count || options->set || options->stat || options->per_thread ||
                   options->worst;
    return options->format == CLI_FORMAT_HTML && chooses
               ? "a page has no views, order or filters, since its reader sorts and searches it"
               : NULL;
}
