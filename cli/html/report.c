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

static void print_summary(struct lw_text *text)
{
    lw_text_headline(text);
    lw_text_model_findings(text);
    cli_html_key_figures(&text->page, text->profile);
    lw_text_usage(text);
    lw_text_warnings(text);
    lw_text_open_stacks(text);
    lw_text_advice_if_empty(text);
}

/* Ends the last section by saying where the rows are that it folded. */
static void begin_section(struct lw_text *text, const char *id, const char *title)
{
    if (text->abridged) {
        lw_page_end_line(&text->page);
        lw_page_style(&text->page, LW_STYLE_FAINT);
        lw_page_words(&text->page, "Some rows are folded. The JSON report has them all.");
    }
    text->abridged = false;
    lw_html_section(&text->page, id, title);
}

/* web/page.js has the order in which these stand among the sections that modules add. */
static void print_sections(struct lw_text *text)
{
    bool is_of_models = lw_profile_model_trial(text->profile);
    begin_section(text, "summary", NULL);
    print_summary(text);
    begin_section(text, "benchmarks", text->profile->trial_count > 1 ? "Benchmarks" : "Benchmark");
    lw_text_trials(text);
    lw_text_models(text);
    begin_section(text, "phases", "Phases");
    lw_text_phases(text);
    begin_section(text, "scopes", COSTLIEST);
    if (!is_of_models)
        lw_text_costliest(text, COSTLIEST, MOST_NAMES);
    begin_section(text, "ranks", "Ranks");
    lw_text_ranks(text);
    begin_section(text, "barriers", "Barriers");
    lw_text_barriers(text);
    begin_section(text, "stats", "Stats");
    lw_text_stats(text);
    lw_text_counters(text);
    begin_section(text, "resources", "Resources");
    lw_text_gpus(text);
    lw_text_resources(text);
    if (!is_of_models)
        lw_text_tree(text);
    begin_section(text, "machine", "Machine and settings");
    lw_text_facts(text);
    begin_section(text, NULL, NULL);
}

static int print_page(const lapwing_profile *profile, FILE *stream)
{
    lapwing_report_options asked = LAPWING_INIT(lapwing_report_options);
    struct lw_text text = {.profile = profile, .asked = &asked};
    cli_html_begin(&text.page, stream, "report",
                   profile->process_count ? profile->processes[0].command : NULL);
    if (lw_view_compute(profile, &asked, true, &text.view))
        print_sections(&text);
    else
        lw_writer_fail(&text.page.writer, LAPWING_ERROR_MEMORY);
    lw_view_free(&text.view);
    cli_html_data(&text.page, "report", cli_html_write_report, profile);
    cli_html_data(&text.page, "scopes", cli_html_write_scopes, profile);
    cli_html_data(&text.page, "timeline", cli_html_write_timeline, profile);
    return cli_html_end(&text.page);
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
