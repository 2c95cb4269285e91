/* `lapwing report`: prints a recording, or a JSON report that was saved from one. */
#include "cli/commands/report.h"

#include "cli/cli.h"
#include "cli/commands/commands.h"
#include "cli/html/report.h"
#include "cli/launch/folder.h"
#include "cli/options/formats.h"
#include "cli/options/metrics.h"
#include "cli/options/values.h"
#include "cli/options/view_options.h"
#include "cli/report/input.h"
#include "cli/report/output.h"
#include "cli/report/timeline.h"
#include "profile/load.h"

#include "profile/view/view.h"
#include "render/formats.h"
#include "text/typed.h"

#include <stdlib.h>

struct request {
    const char *folder, *file, *format;
    lapwing_report_options options;
    struct lw_window window;
    struct lw_load_choice choice;
    struct cli_labels labels;
    bool has_window, has_view_option;
};

static int store_rank(void *field, const struct cli_use *use)
{
    struct lw_load_choice *choice = field;
    uint64_t rank;
    if (!lw_parse_whole(use->value, &rank) || rank > INT32_MAX)
        return cli_fail("--rank needs one rank's number, from 0 up, but was given '%s'",
                        use->value);
    choice->of_one_rank = true;
    choice->rank = (int64_t)rank;
    return CLI_OK;
}

static int note_window(void *request, const struct cli_use *use)
{
    return cli_store_flag(&((struct request *)request)->has_window, use);
}

static int note_view_option(void *request, const struct cli_use *use)
{
    return cli_store_flag(&((struct request *)request)->has_view_option, use);
}

static const struct cli_option content_options[] = {
    {"format", "FORMAT",
     "text (the default), html for a page with charts, markdown, csv, json for every figure, "
     "folded for a flame graph, gbench for Google Benchmark's tools, prometheus for node_exporter, "
     "or the timeline as a perfetto or chrome trace",
     .choice = cli_format_choice, CLI_STORE_TEXT(struct request, format)},
    {"rank", "N", "read only rank N of a job, with its child processes",
     CLI_STORE(store_rank, struct lw_load_choice, struct request, choice)},
    {"label", "NAME=VALUE", "add a label to every Prometheus metric",
     CLI_STORE(cli_store_label, struct cli_labels, struct request, labels)},
    {0},
};

#define MOMENT "a time from the recording's start, in ns, us, ms, s, min or h, such as 1.5s"

static const struct cli_option window_options[] = {
    {"from", "TIME", "start a trace at this time, such as 1.5s",
     CLI_STORE_TIME(struct request, window.from_ns), .takes = MOMENT, .most = INT64_MAX},
    {"to", "TIME", "end a trace at this time", CLI_STORE_TIME(struct request, window.to_ns),
     .takes = MOMENT, .most = INT64_MAX},
    {0},
};

static const struct cli_option output_options[] = {
    {"output", "FILE",
     "write to FILE, whose extension picks the format: .html, .md, .csv, .json, .folded, .prom or "
     ".pftrace",
     .letter = 'o', .kind = CLI_VALUE_FILE, CLI_STORE_OUTPUT(struct request, file)},
    {0},
};

static const struct cli_option_group groups[] = {
    {"Options", .options = content_options},
    {.options = window_options, .on_use = note_window},
    {.options = cli_view_options,
     .offset = offsetof(struct request, options),
     .on_use = note_view_option},
    {.options = output_options},
    {.options = cli_help_options},
    {0},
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

static int parse(int argc, char **argv, struct request *request)
{
    struct cli_operands operands;
    int status = cli_options_parse(&cli_report, argc, argv, request, &operands);
    if (status != CLI_OK)
        return status;
    if (cli_operands_recording(&operands, "report", &request->folder) != CLI_OK ||
        choose_format(request) != CLI_OK)
        return CLI_ERROR;
    return check_trace_options(request);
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

static int run(int argc, char **argv)
{
    struct request request = {.options = LAPWING_INIT(lapwing_report_options),
                              .window = LW_WHOLE_WINDOW};
    int status = parse(argc, argv, &request);
    if (status != CLI_OK)
        return status;
    if (cli_html_check_output(request.options.format, request.file) != CLI_OK)
        return CLI_ERROR;
    if (request.folder)
        return print_report(request.folder, &request);

    char *newest = cli_folder_newest();
    status = newest ? print_report(newest, &request) : CLI_ERROR;
    free(newest);
    return status;
}

const struct cli_subcommand cli_report = {
    .name = "report",
    .summary = "print a recording, as tables, a page, JSON or a trace",
    .usage = "[DIR] [OPTION]...",
    .description = "Shows where a recorded program's time, CPU, memory and GPU went. It may have "
                   "finished, been killed or be running still. DIR is a recording's folder, or one "
                   "file from it; the default is the newest folder under lapwing-runs/. It may "
                   "also be a saved JSON report, which serves for all but traces and --rank.",
    .groups = groups,
    .examples = {"Example", "lapwing run -o before -- ./server --once\n"
                            "lapwing report before -o before.html\n"
                            "lapwing report before -o before.json\n"
                            "lapwing report before.json --view tree --sort total --min-share 1%\n"
                            "lapwing report before -o trace.pftrace"},
    .run = run,
};
