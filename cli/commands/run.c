/* `lapwing run`: records a command, and ends as it did. */
#include "cli/cli.h"
#include "cli/commands/commands.h"
#include "cli/launch/record.h"
#include "cli/options/polling.h"
#include "cli/options/values.h"
#include "cli/report/timeline.h"

#include "render/formats.h"
#include "text/typed.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct request {
    const char *output;
    struct cli_polling_words polling;
    bool append, timeline;
    struct cli_destination destination;
    struct cli_child_options child;
};

/* Without its equals sign, a size would be taken for the command. It may be two words. */
static int enable_timeline(void *field, const struct cli_use *use)
{
    *(bool *)field = true;
    char *const *next = use->rest;
    uint64_t bytes;
    if (use->value || !*next || !lw_parse_size(*next, &bytes))
        return cli_timeline_enable(use->value);
    char size[64];
    snprintf(size, sizeof size, "%s%s", *next, next[1] ? next[1] : "");
    if (!lw_parse_size(size, &bytes))
        snprintf(size, sizeof size, "%s", *next);
    if (cli_timeline_enable(size) != CLI_OK)
        return CLI_ERROR;
    const char *quote = strchr(size, ' ') ? "'" : "";
    return cli_fail("join the size to its option, as in --timeline=%s%s%s", quote, size, quote);
}

/* Without its equals sign, a rate would be taken for the command. */
static int store_stacks_rate(void *field, const struct cli_use *use)
{
    uint64_t hz = CLI_STACKS_DEFAULT_HZ;
    if (!use->value && *use->rest && lw_parse_whole(*use->rest, &hz))
        return cli_fail("join the rate to its option, as in --stacks=%s", *use->rest);
    char number[32];
    size_t length = use->value ? strlen(use->value) : 0;
    bool has_unit = length > 2 && strcasecmp(use->value + length - 2, "hz") == 0;
    snprintf(number, sizeof number, "%.*s", (int)length - 2 * has_unit, length ? use->value : "");
    double rate = (double)hz;
    size_t end = strlen(number);
    bool is_kilo = end && (number[end - 1] == 'k' || number[end - 1] == 'K');
    number[end - is_kilo] = '\0';
    if ((use->value && !lw_parse_number(number, &rate)) ||
        !((rate *= is_kilo ? 1000 : 1) >= 1 && rate <= CLI_STACKS_MOST_HZ))
        return cli_refuse_value(use, "a rate from 1 to 10000 Hz");
    *(uint32_t *)field = (uint32_t)lround(rate);
    return CLI_OK;
}

static const struct cli_option recording_options[] = {
    {"output", "DIR",
     "record to DIR (default: a new folder under lapwing-runs/). A name such as run.html or "
     "run.json saves that report",
     .letter = 'o', .kind = CLI_VALUE_FOLDER, CLI_STORE_PATH(struct request, output)},
    {"append", NULL, "add to the recording that DIR already holds",
     CLI_STORE_FLAG(struct request, append)},
    {"timeline", "SIZE", "keep each process's newest events, in SIZE (default: 64M)",
     .is_optional = true, CLI_STORE(enable_timeline, bool, struct request, timeline)},
    {"stacks", "HZ",
     "find the functions that ran or waited, with no edit. Each thread's stack is sampled HZ times "
     "a second (default: 250)",
     .is_optional = true, CLI_STORE(store_stacks_rate, uint32_t, struct request, child.stacks_hz)},
    {"torch", NULL, "time PyTorch's operators, modules and training steps, with no edit",
     CLI_STORE_FLAG(struct request, child.torch)},
    {"mpi", NULL, "time MPI calls, and find the rank that the others wait for",
     CLI_STORE_FLAG(struct request, child.mpi)},
    {"keep-peak", NULL, "never reset the kernel's peak RSS, even with LAPWING_RESET_PEAK=1",
     CLI_STORE_FLAG(struct request, child.keep_peak)},
    {0},
};

static const struct cli_option_group groups[] = {
    {"Options", .options = recording_options},
    {.options = cli_polling_options, .offset = offsetof(struct request, polling)},
    {.options = cli_help_options},
    {0},
};

/* A trace would be empty without the timeline. */
static int choose_destination(struct request *request)
{
    struct cli_destination *destination = &request->destination;
    if (cli_destination_choose(destination, request->output, NULL, request->append) != CLI_OK)
        return CLI_ERROR;
    bool needs_timeline = lw_format_is_trace(destination->report.format) && !request->timeline;
    return needs_timeline ? cli_timeline_require() : CLI_OK;
}

static int run(int argc, char **argv)
{
    struct request request = {0};
    struct cli_operands operands;
    int status = cli_options_parse(&cli_run, argc, argv, &request, &operands);
    if (status != CLI_OK)
        return status;
    if (!operands.count)
        return cli_fail("run needs a command, as in: lapwing run -- ./server");
    request.child.argv = operands.words;
    if (choose_destination(&request) != CLI_OK ||
        cli_polling_parse(&request.child.polling, request.polling.interval, request.polling.gpus) !=
            CLI_OK)
        return CLI_ERROR;
    return cli_record_command(&request.child, &request.destination, request.append, argv);
}

const struct cli_subcommand cli_run = {
    .name = "run",
    .summary = "run a program, record it and print a summary",
    .usage = "[OPTION]... -- COMMAND [ARGUMENT]...",
    .description = "Runs a command and records the time, CPU, memory and GPU of its whole process "
                   "tree, with the scopes of every process that uses Lapwing or NVTX. The summary "
                   "goes to standard error, and the exit status is the command's own.",
    .groups = groups,
    .examples = {"Example", "lapwing run -o before -- ./server --once"},
    .takes_command = true,
    .run = run,
};
