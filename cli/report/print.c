#include "cli/report/print.h"

#include "cli/cli.h"
#include "cli/html/report.h"
#include "cli/report/input.h"
#include "cli/report/output.h"
#include "cli/report/timeline.h"

#include "profile/view/view.h"
#include "render/formats.h"
#include "render/settle.h"

int cli_view_settle(lapwing_report_options *options)
{
    const char *conflict = lw_report_settle(options);
    return conflict ? cli_fail("%s: see lapwing report --help", conflict) : CLI_OK;
}

/* Whether the options agree with each other, and name only stats that the profile has. */
static int check_view(const struct lapwing_profile *profile, lapwing_report_options *options)
{
    if (cli_view_settle(options) != CLI_OK)
        return CLI_ERROR;
    if (lw_view_stat_exists(profile, options))
        return CLI_OK;
    const char *advice = "to list them all, give --view stats instead";
    if (!options->stat)
        return cli_fail("there is no set of stats '%s': %s", options->set, advice);
    if (options->set && *options->set)
        return cli_fail("there is no stat '%s' in '%s': %s", options->stat, options->set, advice);
    return cli_fail("there is no stat '%s' in the global set: %s", options->stat, advice);
}

void cli_view_warn(const struct lapwing_profile *profile, const lapwing_report_options *options)
{
    lapwing_format format = options->format;
    bool has_no_place = lw_format_has(format, LW_FORMAT_LACKS_WARNINGS);
    bool is_terse = lw_format_has(format, LW_FORMAT_IS_SCRAPED) ||
                    (format != LAPWING_FORMAT_JSON && (options->set || options->stat));
    for (size_t i = 0; i < profile->warning_count; i++)
        if (has_no_place || (is_terse && lw_warning_is_of_damage(profile->warnings[i].code)))
            cli_fail("warning: %s", profile->warnings[i].message);
}

static int render(const struct lapwing_profile *profile, const struct cli_report_request *request,
                  const lapwing_report_options *options, FILE *stream)
{
    if (!lw_format_has(options->format, LW_FORMAT_IS_SCRAPED))
        return cli_print_profile(profile, stream, options);
    struct lw_render_options labelled = {.asked = *options, .labels = request->labels.pairs};
    return lw_format_of(options->format)->render(profile, &labelled, stream);
}

/* Only the stats view saves the stats that repeat scopes. */
static bool lacks_scope_stats(const struct lapwing_profile *profile,
                              const lapwing_report_options *asked)
{
    if (!profile->is_of_saved_report || !profile->scope_count ||
        !lw_view_shows_scope_stats(asked) || (asked->set && *asked->set) ||
        asked->view == LAPWING_VIEW_BARRIERS ||
        (asked->stat && lw_view_stat_exists(profile, asked)))
        return false;
    for (size_t i = 0; i < profile->stat_count; i++)
        if (profile->stats[i].only_scopes)
            return false;
    return true;
}

static int print_tables(const struct lapwing_profile *profile,
                        const struct cli_report_request *request)
{
    lapwing_report_options options = request->options;
    struct cli_output output;
    if (lacks_scope_stats(profile, &options))
        cli_fail("warning: a JSON report has the stats of scopes only if it was saved with --view "
                 "stats. --view flat has the scopes' figures");
    int status = check_view(profile, &options);
    if (status == CLI_OK)
        status = cli_output_open(&output, request->file);
    if (status == CLI_OK)
        status = cli_output_close(&output, render(profile, request, &options, output.stream));
    if (status == CLI_OK)
        cli_view_warn(profile, &options);
    return status;
}

static int print_trace(const char *path, const struct lapwing_profile *profile,
                       const struct cli_report_request *request)
{
    if (profile->is_of_saved_report)
        return cli_fail("a trace needs the recording: %s is a JSON report, which has no timeline",
                        path);
    return cli_timeline_write(profile, request->options.format, request->window, request->file);
}

int cli_report_print(const char *path, const struct cli_report_request *request)
{
    struct lapwing_profile *profile;
    struct lw_load_choice choice = request->choice;
    choice.without_scope_stats = !lw_view_shows_scope_stats(&request->options);
    /* To Prometheus, a sum that fell would be a reset. */
    choice.steady = lw_format_has(request->options.format, LW_FORMAT_IS_SCRAPED);
    if (cli_input_load(path, choice, &profile) != CLI_OK)
        return CLI_ERROR;
    int status = lw_format_is_trace(request->options.format) ? print_trace(path, profile, request)
                                                             : print_tables(profile, request);
    lw_profile_free(profile);
    return status;
}
