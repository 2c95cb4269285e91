/* `lapwing compare`: what changed between two runs, and a gate for CI. */
#include "cli/cli.h"
#include "cli/compare/deliver.h"
#include "cli/html/report.h"
#include "cli/options/formats.h"
#include "cli/options/home.h"

#include <getopt.h>
#include <malloc.h>

static const char help[] =
    "Usage: lapwing compare BASE NEW [OPTION]...\n"
    "   or: lapwing compare BENCHMARK [OPTION]...\n"
    "\n"
    "Shows how time, memory, scopes and stats changed from BASE to NEW, and which\n"
    "scopes explain it. Each is a recording, or a report saved with --format json.\n"
    "Given one saved benchmark, it judges each candidate against the first.\n"
    "A single run is no evidence. Runs that took turns show the smallest changes.\n"
    "\n"
    "Options:\n" CLI_RULES_HELP
    "      --format FORMAT      text (the default), markdown for a pull request,\n"
    "                           json, or html for a page with charts\n"
    "  -o, --output FILE        write to FILE, whose extension picks the format:\n"
    "                           .md, .json or .html\n"
    "  -h, --help               show this help\n"
    "\n"
    "Examples:\n"
    "  lapwing compare before after\n"
    "  lapwing bench -o runs -c old/server -c new/server\n"
    "  lapwing compare runs --fail-above 3% --fail-above load=20% -o gate.md\n";

#define FORMATS "compare writes text, markdown, json or html"

struct request {
    const char *file, *format_name, *paths[CLI_SIDES];
    lapwing_format format;
    struct cli_rules rules;
    bool help;
};

static int choose_format(struct request *request)
{
    if (request->format_name && !cli_format_find(request->format_name, &request->format))
        return cli_fail("unknown format '%s': " FORMATS, request->format_name);
    if (cli_format_choose(request->format_name, request->file, &request->format) != CLI_OK)
        return CLI_ERROR;
    if (!cli_comparison_has_format(request->format))
        return cli_fail(FORMATS ", not %s", cli_format_name(request->format));
    return CLI_OK;
}

static int parse(int argc, char **argv, struct request *request)
{
    enum {
        FORMAT = 256,
        FIRST_RULE
    };
    static const struct option options[] = {CLI_RULE_OPTIONS(FIRST_RULE),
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
            request->format_name = optarg;
        else if (found >= FIRST_RULE)
            status =
                cli_rules_add(&request->rules, (enum cli_rule_kind)(found - FIRST_RULE), optarg);
        else
            status = cli_fail_option("compare", found, argv);
        if (status != CLI_OK || request->help)
            return status;
    }
    if (request->file && !*request->file)
        return cli_fail("-o needs a file name, and was given an empty one");
    if (choose_format(request) != CLI_OK)
        return CLI_ERROR;
    int count = argc - optind;
    if (count < 1 || count > CLI_SIDES || !*argv[optind] || !*argv[argc - 1])
        return cli_fail("compare needs two recordings or reports, or one benchmark, as in: "
                        "lapwing compare BASE NEW");
    for (int side = 0; side < count; side++)
        request->paths[side] = cli_expand_home(argv[optind + side]);
    return cli_html_check_output(request->format, request->file);
}

/* The second side then loads into the first one's pages. Fresh ones took a fifth of the time. */
static void keep_freed_memory(void)
{
#ifdef M_MMAP_MAX
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
#endif
}

static int compare(const struct request *request)
{
    const char *const *paths = request->paths;
    keep_freed_memory();
    struct cli_comparison comparison = {.rules = &request->rules,
                                        .tolerance = request->rules.fail_above};
    int status = paths[CLI_NEW] ? cli_compare_paths(&comparison, paths[CLI_BASE], paths[CLI_NEW])
                                : cli_compare_candidates(&comparison, paths[CLI_BASE]);
    if (status == CLI_OK)
        status = cli_comparison_write(&comparison, request->format, request->file);
    if (status == CLI_OK)
        status = cli_comparison_status(&comparison,
                                       request->format == LAPWING_FORMAT_TEXT && !request->file);
    cli_comparison_free(&comparison);
    return status;
}

int cli_compare(int argc, char **argv)
{
    struct request request = {0};
    cli_rules_init(&request.rules);
    int status = parse(argc, argv, &request);
    if (status == CLI_OK)
        status = request.help ? cli_print(help) : compare(&request);
    cli_rules_free(&request.rules);
    return status;
}
