/* `lapwing compare`: what changed between two runs, and a gate for CI. */
#include "cli.h"

#ifdef LW_HAVE_JANSSON

#include "compare/comparison.h"
#include "formats.h"
#include "home.h"
#include "html/report.h"
#include "output.h"

#include "bench/trial.h"
#include "text/typed.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: lapwing compare BASE NEW [OPTION]...\n"
    "\n"
    "Shows how time, memory and scopes changed from BASE to NEW, and which scopes\n"
    "explain it. Each is a recording, or a report saved with --format json.\n"
    "A single run is no evidence. Runs that took turns show the smallest changes.\n"
    "\n"
    "Options:\n"
    "      --fail-above P%  exit with 1 if a row is shown to be more than P% worse\n"
    "      --format FORMAT  text (the default), markdown for a pull request, json,\n"
    "                       or html for a page with charts\n"
    "  -o, --output FILE    write to FILE, whose extension picks the format: .md,\n"
    "                       .json or .html\n"
    "  -h, --help           show this help\n"
    "\n"
    "Example:\n"
    "  for i in $(seq 20); do\n"
    "    lapwing run -o before --append -- old/server --once\n"
    "    lapwing run -o after --append -- new/server --once\n"
    "  done\n"
    "  lapwing compare before after --fail-above 3%\n";

#define FORMATS "compare writes text, markdown, json or html"

struct request {
    const char *file, *format;
    int (*print)(const struct cli_comparison *, FILE *);
    bool help;
};

static int choose_format(struct request *request)
{
    lapwing_format format;
    if (request->format && !cli_format_find(request->format, &format))
        return cli_fail("unknown format '%s': " FORMATS, request->format);
    if (cli_format_choose(request->format, request->file, &format) != CLI_OK)
        return CLI_ERROR;
    if (format == LAPWING_FORMAT_MARKDOWN)
        request->print = cli_comparison_print_markdown;
    else if (format == LAPWING_FORMAT_JSON)
        request->print = cli_comparison_print_json;
    else if (format == CLI_FORMAT_HTML)
        request->print = cli_comparison_print_html;
    else if (format != LAPWING_FORMAT_TEXT)
        return cli_fail(FORMATS ", not %s", cli_format_name(format));
    return CLI_OK;
}

static int parse_threshold(const char *text, struct cli_comparison *comparison)
{
    double percent;
    if (!lw_parse_percent(text, &percent) || percent > 1e6)
        return cli_fail("--fail-above needs a percentage such as 3%%, but was given '%s'", text);
    comparison->fail_above = comparison->tolerance = percent / 100;
    return CLI_OK;
}

static int parse(int argc, char **argv, struct request *request, struct cli_comparison *comparison)
{
    enum {
        FAIL_ABOVE = 256,
        FORMAT
    };
    static const struct option options[] = {{"fail-above", required_argument, NULL, FAIL_ABOVE},
                                            {"format", required_argument, NULL, FORMAT},
                                            {"output", required_argument, NULL, 'o'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    opterr = 0;
    for (int found; (found = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        int status = CLI_OK;
        if (found == 'h')
            request->help = true;
        else if (found == 'o')
            request->file = cli_expand_home(optarg);
        else if (found == FORMAT)
            request->format = optarg;
        else if (found == FAIL_ABOVE)
            status = parse_threshold(optarg, comparison);
        else
            status = cli_fail_option("compare", found, argv);
        if (status != CLI_OK || request->help)
            return status;
    }
    if (request->file && !*request->file)
        return cli_fail("-o needs a file name, and was given an empty one");
    if (choose_format(request) != CLI_OK)
        return CLI_ERROR;
    if (argc - optind != CLI_SIDES || !*argv[optind] || !*argv[optind + 1])
        return cli_fail("compare needs two recordings or reports, as in: lapwing compare BASE NEW");
    comparison->paths[CLI_BASE] = cli_expand_home(argv[optind]);
    comparison->paths[CLI_NEW] = cli_expand_home(argv[optind + 1]);
    return CLI_OK;
}

int cli_compare(int argc, char **argv)
{
    struct request request = {.print = cli_comparison_print_text};
    struct cli_comparison comparison = {.fail_above = NAN, .tolerance = LW_DEFAULT_TOLERANCE};
    if (parse(argc, argv, &request, &comparison) != CLI_OK)
        return CLI_ERROR;
    if (request.help)
        return cli_print(help);
    if (request.print == cli_comparison_print_html &&
        cli_html_check_output(CLI_FORMAT_HTML, request.file) != CLI_OK)
        return CLI_ERROR;
    struct cli_output output;
    int status = cli_comparison_make(&comparison);
    if (status == CLI_OK)
        status = cli_output_open(&output, request.file);
    if (status == CLI_OK)
        status = cli_output_close(&output, request.print(&comparison, output.stream));
    if (status == CLI_OK && comparison.failed)
        status = CLI_REGRESSION;
    cli_comparison_free(&comparison);
    return status;
}

#else

int cli_compare(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    return cli_fail("compare reads JSON with jansson, which this build lacks: install it (on "
                    "Debian, libjansson-dev) or run make deps ONLY=jansson, then build again");
}

#endif
