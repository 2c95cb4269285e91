/* `lapwing report`: prints a recording, or a JSON report that was saved from one. */
#include "cli/commands/report.h"

#include "cli/cli.h"
#include "cli/html/report.h"
#include "cli/launch/folder.h"
#include "cli/options/formats.h"
#include "cli/options/home.h"
#include "cli/options/metrics.h"
#include "cli/options/view_options.h"
#include "cli/report/input.h"
#include "cli/report/output.h"
#include "cli/report/timeline.h"
#include "profile/load.h"

#include "profile/view/view.h"
#include "render/formats.h"
#include "text/typed.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: lapwing report [DIR] [OPTION]...\n"
    "\n"
    "Shows where a recorded program's time, CPU, memory and GPU went. It may have\n"
    "finished, been killed or be running still. DIR is a recording's folder, or one\n"
    "file from it; the default is the newest folder under lapwing-runs/. It may also\n"
    "be a saved JSON report, which serves for all but traces and --rank.\n"
    "\n"
    "Options:\n"
    "      --format FORMAT  text (the default), html for a page with charts,\n"
    "                       markdown, csv, json for every figure, folded for a flame\n"
    "                       graph, gbench for Google Benchmark's tools, prometheus\n"
    "                       for node_exporter, or the timeline as a perfetto or\n"
    "                       chrome trace\n"
    "      --rank N         read only rank N of a job, with its child processes\n"
    "      --label NAME=VALUE\n"
    "                       add a label to every Prometheus metric\n"
    "      --from TIME, --to TIME\n"
    "                       cut a trace to a window, as in --from 1.5s --to 1.6s\n" //
    CLI_VIEW_HELP                                                                   //
    "  -o, --output FILE    write to FILE, whose extension picks the format: .html,\n"
    "                       .md, .csv, .json, .folded, .prom or .pftrace\n"
    "  -h, --help           show this help\n"
    "\n"
    "Example:\n"
    "  lapwing run -o before -- ./server --once\n"
    "  lapwing report before -o before.html\n"
    "  lapwing report before -o before.json\n"
    "  lapwing report before.json --view tree --sort total --min-share 1%\n"
    "  lapwing report before -o trace.pftrace\n";

struct request {
    const char *folder, *file, *format;
    lapwing_report_options options;
    struct lw_window window;
    struct lw_load_choice choice;
    struct cli_labels labels;
    bool has_window, has_view_option, help;
};

enum {
    FROM = 256,
    RANK,
    LABEL,
    TO
};

static int choose_format(struct request *request)
{
    lapwing_format *format = &request->options.format;
    int status = cli_format_choose(request->format, request->file, format);
    if (!request->format && *format == LAPWING_FORMAT_JSON && request->has_window)
        *format = LAPWING_FORMAT_CHROME; /* The only JSON that has a window. */
    return status;
}

static int check_trace_options(const struct request *request)
{
    bool is_trace = lw_format_is_trace(request->options.format);
    if (request->labels.count && !lw_format_has(request->options.format, LW_FORMAT_IS_SCRAPED))
        return cli_fail("--label needs --format prometheus");
    if (request->has_window && !is_trace)
        return cli_fail("--from and --to cut a trace, so they need --format perfetto or chrome: "
                        "the other formats cover the whole run");
    if (request->has_view_option && is_trace)
        return cli_fail("a trace has no tables to choose, sort or filter: only --from and --to "
                        "apply to it");
    if (request->window.from_ns >= request->window.to_ns)
        return cli_fail("the window is empty: --to must be later than --from");
    return CLI_OK;
}

static int parse_rank(const char *text, struct lw_load_choice *choice)
{
    uint64_t rank;
    if (!lw_parse_whole(text, &rank) || rank > INT32_MAX)
        return cli_fail("--rank needs one rank's number, from 0 up, but was given '%s'", text);
    choice->of_one_rank = true;
    choice->rank = (int64_t)rank;
    return CLI_OK;
}

static int parse(int argc, char **argv, struct request *request)
{
    static const struct option options[] = {{"format", required_argument, NULL, 'f'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"label", required_argument, NULL, LABEL},
                                            {"from", required_argument, NULL, FROM},
                                            {"to", required_argument, NULL, TO},
                                            {"rank", required_argument, NULL, RANK},
                                            CLI_VIEW_OPTIONS,
                                            {0}};
    opterr = 0;
    for (int found; (found = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        int status = CLI_OK;
        request->has_window |= found == FROM || found == TO;
        request->has_view_option |= found >= CLI_VIEW;
        if (found == 'h')
            request->help = true;
        else if (found == 'o')
            request->file = cli_expand_home(optarg);
        else if (found == 'f')
            request->format = optarg;
        else if (found == LABEL)
            status = cli_metrics_add_label(&request->labels, optarg);
        else if (found == FROM)
            status = cli_timeline_parse_time("--from", optarg, &request->window.from_ns);
        else if (found == RANK)
            status = parse_rank(optarg, &request->choice);
        else if (found == TO)
            status = cli_timeline_parse_time("--to", optarg, &request->window.to_ns);
        else if (found >= CLI_VIEW)
            status = cli_view_option(found, optarg, &request->options);
        else
            status = cli_fail_option("report", found, argv);
        if (status != CLI_OK)
            return status;
    }
    if (request->file && !*request->file)
        return cli_fail("-o needs a file name, and was given an empty one");
    if (argc - optind > 1)
        return cli_fail("report takes one recording, but '%s' is a second", argv[optind + 1]);
    request->folder = cli_expand_home(argv[optind]);
    if (request->folder && !*request->folder)
        return cli_fail("the recording's name is empty: name one, or leave it out for the newest");
    if (request->help)
        return CLI_OK;
    return choose_format(request) == CLI_OK ? check_trace_options(request) : CLI_ERROR;
}

static int render(const struct lapwing_profile *profile, const struct request *request,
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

static int print_tables(const struct lapwing_profile *profile, const struct request *request)
{
    lapwing_report_options options = request->options;
    struct cli_output output;
    if (lacks_scope_stats(profile, &options))
        cli_fail("warning: a JSON report has the stats of scopes only if it was saved with --view "
                 "stats. --view flat has the scopes' figures");
    int status = cli_view_check(profile, &options);
    if (status == CLI_OK)
        status = cli_output_open(&output, request->file);
    if (status == CLI_OK)
        status = cli_output_close(&output, render(profile, request, &options, output.stream));
    if (status == CLI_OK)
        cli_view_warn(profile, &options);
    return status;
}

static int print_trace(const char *path, const struct lapwing_profile *profile,
                       const struct request *request)
{
    if (profile->is_of_saved_report)
        return cli_fail("a trace needs the recording: %s is a JSON report, which has no timeline",
                        path);
    return cli_timeline_write(profile, request->options.format, request->window, request->file);
}

static int print_report(const char *folder, const struct request *request)
{
    struct lapwing_profile *profile;
    struct lw_load_choice choice = request->choice;
    choice.without_scope_stats = !lw_view_shows_scope_stats(&request->options);
    /* To Prometheus, a sum that fell would be a reset. */
    choice.steady = lw_format_has(request->options.format, LW_FORMAT_IS_SCRAPED);
    if (cli_input_load(folder, choice, &profile) != CLI_OK)
        return CLI_ERROR;
    int status = lw_format_is_trace(request->options.format) ? print_trace(folder, profile, request)
                                                             : print_tables(profile, request);
    lw_profile_free(profile);
    return status;
}

int cli_report_save(const char *folder, const lapwing_report_options *options, const char *file)
{
    struct request request = {.file = file, .options = *options, .window = LW_WHOLE_WINDOW};
    return print_report(folder, &request);
}

int cli_report(int argc, char **argv)
{
    struct request request = {.options = LAPWING_INIT(lapwing_report_options),
                              .window = LW_WHOLE_WINDOW};
    if (parse(argc, argv, &request) != CLI_OK)
        return CLI_ERROR;
    if (request.help)
        return cli_print(help);
    if (cli_html_check_output(request.options.format, request.file) != CLI_OK)
        return CLI_ERROR;
    if (request.folder)
        return print_report(request.folder, &request);

    char *newest = cli_folder_newest();
    int status = newest ? print_report(newest, &request) : CLI_ERROR;
    free(newest);
    return status;
}
