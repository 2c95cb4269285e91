/* `lapwing report`: prints a recording, or a JSON report that was saved from one. */
#include "cli/cli.h"
#include "cli/commands/commands.h"
#include "cli/launch/folder.h"
#include "cli/options/formats.h"
#include "cli/options/metrics.h"
#include "cli/options/values.h"
#include "cli/options/view_options.h"
#include "cli/report/overwrite.h"
#include "cli/report/print.h"

#include "render/formats.h"
#include "text/typed.h"

#include <stdlib.h>

struct request {
    const char *folder, *format;
    struct cli_report_request report;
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
     "folded for a flame graph, pprof, gbench for Google Benchmark's tools, prometheus for "
     "node_exporter, or the timeline as a perfetto or chrome trace",
     .choice = cli_format_choice, CLI_STORE_TEXT(struct request, format)},
    {"rank", "N", "read only rank N of a job, with its child processes",
     CLI_STORE(store_rank, struct lw_load_choice, struct request, report.choice)},
    {"label", "NAME=VALUE", "add a label to every Prometheus metric",
     CLI_STORE(cli_store_label, struct cli_labels, struct request, report.labels)},
    {0},
};

#define MOMENT "a time from the recording's start, in ns, us, ms, s, min or h, such as 1.5s"

static const struct cli_option window_options[] = {
    {"from", "TIME", "start a trace at this time, such as 1.5s",
     CLI_STORE_TIME(struct request, report.window.from_ns), .takes = MOMENT, .most = INT64_MAX},
    {"to", "TIME", "end a trace at this time", CLI_STORE_TIME(struct request, report.window.to_ns),
     .takes = MOMENT, .most = INT64_MAX},
    {0},
};

static const struct cli_option output_options[] = {
    {"output", "FILE",
     "write to FILE, whose extension picks the format: .html, .md, .csv, .json, .folded, .pprof, "
     ".prom or .pftrace",
     .letter = 'o', .kind = CLI_VALUE_FILE, CLI_STORE_OUTPUT(struct request, report.file)},
    {0},
};

static const struct cli_option_group groups[] = {
    {"Options", .options = content_options},
    {.options = window_options, .on_use = note_window},
    {.options = cli_view_options,
     .offset = offsetof(struct request, report.options),
     .on_use = note_view_option},
    {.options = output_options},
    {.options = cli_help_options},
    {0},
};

static int choose_format(struct request *request)
{
    lapwing_format *format = &request->report.options.format;
    int status = cli_format_choose(request->format, request->report.file, format);
    if (!request->format && *format == LAPWING_FORMAT_JSON && request->has_window)
        *format = LAPWING_FORMAT_CHROME; /* The only JSON that has a window. */
    return status;
}

static const char *trace_format_choice(size_t index)
{
    const char *name = cli_format_choice(index);
    return name && !lw_formats[index].render_trace ? "" : name;
}

static int check_trace_options(const struct request *request)
{
    const struct cli_report_request *report = &request->report;
    bool is_trace = lw_format_is_trace(report->options.format);
    if (report->labels.count && !lw_format_has(report->options.format, LW_FORMAT_IS_SCRAPED))
        return cli_fail("--label needs --format prometheus");
    if (request->has_window && !is_trace)
        return cli_fail("--from and --to cut a trace, so they need --format %s: the other formats "
                        "cover the whole run",
                        cli_choices_list(trace_format_choice).text);
    if (request->has_view_option && is_trace)
        return cli_fail("a trace has no tables to choose, sort or filter: only --from and --to "
                        "apply to it");
    if (report->window.from_ns >= report->window.to_ns)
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
        choose_format(request) != CLI_OK || check_trace_options(request) != CLI_OK)
        return CLI_ERROR;
    if (cli_overwrite_check(request->report.file, request->report.options.format, &request->folder,
                            1) != CLI_OK)
        return CLI_ERROR;
    return cli_format_check_output(request->report.options.format, request->report.file);
}

static int run(int argc, char **argv)
{
    struct request request = {
        .report = {.options = LAPWING_INIT(lapwing_report_options), .window = LW_WHOLE_WINDOW}};
    int status = parse(argc, argv, &request);
    if (status != CLI_OK)
        return status;
    if (request.folder)
        return cli_report_print(request.folder, &request.report);
    char *newest = cli_folder_newest();
    status = newest ? cli_report_print(newest, &request.report) : CLI_ERROR;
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
