/* `lapwing compare`: what changed between two runs, and a gate for CI. */
#include "cli/cli.h"
#include "cli/commands/commands.h"
#include "cli/compare/deliver.h"
#include "cli/options/formats.h"
#include "cli/options/home.h"
#include "cli/options/rule_options.h"
#include "cli/options/values.h"
#include "cli/report/overwrite.h"

#include <malloc.h>

struct request {
    const char *file, *format_name, *paths[CLI_SIDES];
    lapwing_format format;
    struct cli_rules rules;
};

static int add_rule(void *request, const struct cli_use *use)
{
    return cli_rules_add(&((struct request *)request)->rules, (enum cli_rule_kind)use->option->tag,
                         use->value);
}

static const char *format_choice(size_t index)
{
    const char *name = cli_format_choice(index);
    return name && !cli_comparison_has_format(lw_formats[index].format) ? "" : name;
}

static const struct cli_option output_options[] = {
    {"format", "FORMAT",
     "text (the default), markdown for a pull request, json, or html for a page with charts",
     .choice = format_choice, CLI_STORE_TEXT(struct request, format_name)},
    {"output", "FILE", "write to FILE, whose extension picks the format: .md, .json or .html",
     .letter = 'o', .kind = CLI_VALUE_FILE, CLI_STORE_OUTPUT(struct request, file)},
    {0},
};

static const struct cli_option_group groups[] = {
    {"Options", .options = cli_rule_options, .on_use = add_rule},
    {.options = output_options},
    {.options = cli_help_options},
    {0},
};

static int choose_format(struct request *request)
{
    if (request->format_name && !cli_format_find(request->format_name, &request->format))
        return cli_fail("unknown format '%s': compare writes %s", request->format_name,
                        cli_choices_list(format_choice).text);
    if (cli_format_choose(request->format_name, request->file, &request->format) != CLI_OK)
        return CLI_ERROR;
    if (!cli_comparison_has_format(request->format))
        return cli_fail("compare writes %s, not %s", cli_choices_list(format_choice).text,
                        cli_format_name(request->format));
    return CLI_OK;
}

static int parse(int argc, char **argv, struct request *request)
{
    struct cli_operands operands;
    int status = cli_options_parse(&cli_compare, argc, argv, request, &operands);
    if (status != CLI_OK)
        return status;
    if (choose_format(request) != CLI_OK)
        return CLI_ERROR;
    int count = operands.count;
    if (count < 1 || count > CLI_SIDES || !*operands.words[0] || !*operands.words[count - 1])
        return cli_fail("compare needs two recordings or reports, or one benchmark, as in: "
                        "lapwing compare BASE NEW");
    for (int side = 0; side < count; side++)
        request->paths[side] = cli_expand_home(operands.words[side]);
    if (cli_overwrite_check(request->file, request->format, request->paths, CLI_SIDES) != CLI_OK)
        return CLI_ERROR;
    return cli_format_check_output(request->format, request->file);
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

static int run(int argc, char **argv)
{
    struct request request = {0};
    cli_rules_init(&request.rules);
    int status = parse(argc, argv, &request);
    if (status == CLI_OK)
        status = compare(&request);
    cli_rules_free(&request.rules);
    return status;
}

const struct cli_subcommand cli_compare = {
    .name = "compare",
    .summary = "show what changed between two runs, and fail on a regression",
    .usage = "BASE NEW [OPTION]...\n"
             "BENCHMARK [OPTION]...",
    .description =
        "Shows how time, memory, scopes and stats changed from BASE to NEW, and which scopes, "
        "sampled functions or kernels explain it. Each is a recording, a trace, or a report saved "
        "with --format json. Given one saved benchmark, it judges each candidate against the "
        "first. A single run is no evidence. Runs that took turns show the smallest changes.",
    .groups = groups,
    .examples = {"Examples",
                 "lapwing compare before after\n"
                 "lapwing bench -o runs -c old/server -c new/server\n"
                 "lapwing compare runs --fail-above 3% --fail-above load=20% -o gate.md"},
    .run = run,
};
