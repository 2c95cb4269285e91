/* `lapwing report`: prints a saved recording. */
#include "cli.h"
#include "folder.h"
#include "output.h"
#include "view_options.h"

#include "profile/profile.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: lapwing report [DIR] [OPTION...]\n"
    "\n"
    "Shows where a recorded program's time, CPU and memory went. The program may have\n"
    "finished, been killed or be running still. DIR is a recording's folder, or one\n"
    "file from it; the default is the newest folder under lapwing-runs/.\n"
    "\n"
    "Options:\n"
    "      --format FORMAT  text (the default), markdown, csv, json for every figure,\n"
    "                       or folded for a flame graph\n" //
    CLI_VIEW_HELP                                          //
    "  -o, --output FILE    write to FILE instead of standard output\n"
    "  -h, --help           show this help\n"
    "\n"
    "Example:\n"
    "  lapwing run -o before -- ./server --once\n"
    "  lapwing report before --format json -o before.json\n"
    "  lapwing report before --view tree --sort total --min-share 1%\n";

struct request {
    const char *folder, *file;
    lapwing_report_options options;
    bool help;
};

static int parse_format(const char *name, lapwing_format *format)
{
    static const char *const names[] = {
        [LAPWING_FORMAT_TEXT] = "text",         [LAPWING_FORMAT_JSON] = "json",
        [LAPWING_FORMAT_MARKDOWN] = "markdown", [LAPWING_FORMAT_CSV] = "csv",
        [LAPWING_FORMAT_FOLDED] = "folded",
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcmp(name, names[i]) == 0) {
            *format = (lapwing_format)i;
            return CLI_OK;
        }
    }
    return cli_fail("unknown format '%s': choose text, markdown, csv, json or folded", name);
}

static int parse(int argc, char **argv, struct request *request)
{
    static const struct option options[] = {{"format", required_argument, NULL, 'f'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"help", no_argument, NULL, 'h'},
                                            CLI_VIEW_OPTIONS,
                                            {0}};
    opterr = 0;
    for (int found; (found = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        int status = CLI_OK;
        if (found == 'h')
            request->help = true;
        else if (found == 'o')
            request->file = optarg;
        else if (found == 'f')
            status = parse_format(optarg, &request->options.format);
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
    request->folder = argv[optind];
    return CLI_OK;
}

static int print_report(const char *folder, const struct request *request)
{
    struct lapwing_profile *profile;
    struct lw_load_error error;
    if (lw_profile_load(folder, &profile, &error) != 0)
        return cli_fail("%s", error.message);

    lapwing_report_options options = request->options;
    struct cli_output output;
    int status = cli_view_check(profile, &options);
    if (status == CLI_OK)
        status = cli_output_open(&output, request->file);
    if (status == CLI_OK)
        status = cli_output_close(&output, lapwing_profile_print(profile, output.stream, &options));
    if (status == CLI_OK)
        cli_view_warn(profile, &options);
    lw_profile_free(profile);
    return status;
}

int cli_report(int argc, char **argv)
{
    struct request request = {.options = LAPWING_INIT(lapwing_report_options)};
    if (parse(argc, argv, &request) != CLI_OK)
        return CLI_ERROR;
    if (request.help)
        return cli_print(help);
    if (request.folder)
        return print_report(request.folder, &request);

    char *newest = cli_folder_newest();
    int status = newest ? print_report(newest, &request) : CLI_ERROR;
    free(newest);
    return status;
}
