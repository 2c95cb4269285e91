/* `lapwing report`: prints a saved recording. */
#include "cli.h"
#include "folder.h"
#include "output.h"

#include "profile/profile.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: lapwing report [DIR] [--format FORMAT] [-o FILE]\n"
    "\n"
    "Shows where a recorded program's time, CPU and memory went. The program may have\n"
    "finished, been killed or be running still. DIR is a recording's folder, or one\n"
    "file from it; the default is the newest folder under lapwing-runs/.\n"
    "\n"
    "Options:\n"
    "      --format FORMAT  text (the default), or json for every figure\n"
    "  -o, --output FILE    write to FILE instead of standard output\n"
    "  -h, --help           show this help\n"
    "\n"
    "Example:\n"
    "  lapwing run -o before -- ./server --once\n"
    "  lapwing report before --format json -o before.json\n";

struct request {
    const char *folder, *file;
    lapwing_format format;
    bool help;
};

static int parse_format(const char *name, lapwing_format *format)
{
    if (strcmp(name, "text") == 0)
        *format = LAPWING_FORMAT_TEXT;
    else if (strcmp(name, "json") == 0)
        *format = LAPWING_FORMAT_JSON;
    else
        return cli_fail("unknown format '%s': choose text or json", name);
    return CLI_OK;
}

static int parse(int argc, char **argv, struct request *request)
{
    static const struct option options[] = {{"format", required_argument, NULL, 'f'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    opterr = 0;
    for (int found; (found = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        if (found == 'h')
            request->help = true;
        else if (found == 'o')
            request->file = optarg;
        else if (found != 'f')
            return cli_fail_option("report", found, argv);
        else if (parse_format(optarg, &request->format) != CLI_OK)
            return CLI_ERROR;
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

    lapwing_report_options options = LAPWING_INIT(lapwing_report_options);
    options.format = request->format;
    struct cli_output output;
    int status = cli_output_open(&output, request->file);
    if (status == CLI_OK)
        status = cli_output_close(&output, lapwing_profile_print(profile, output.stream, &options));
    lw_profile_free(profile);
    return status;
}

int cli_report(int argc, char **argv)
{
    struct request request = {.format = LAPWING_FORMAT_TEXT};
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
