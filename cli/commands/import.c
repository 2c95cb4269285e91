/* `lapwing import`: turns other tools' Chrome traces into a recording. */
#include "cli/cli.h"
#include "cli/commands/commands.h"
#include "cli/import/traces.h"
#include "cli/launch/folder.h"
#include "cli/memory.h"
#include "cli/options/values.h"
#include "cli/report/overwrite.h"
#include "cli/report/summary.h"
#include "cli/writer/temporary_files.h"

#include <stdlib.h>
#include <unistd.h>

struct request {
    const char *output;
};

static const struct cli_option options[] = {
    {"output", "DIR",
     "put the recording in DIR; the default is a new folder under lapwing-runs/. A name such as "
     "report.html saves the report there too",
     .letter = 'o', .kind = CLI_VALUE_FOLDER, CLI_STORE_PATH(struct request, output)},
    {0},
};

static const struct cli_option_group groups[] = {
    {"Options", .options = options},
    {.options = cli_help_options},
    {0},
};

#ifdef LW_HAVE_JSON

/* So that a failure takes away each one that is about to be made. */
static void note_new_folders(const char *path)
{
    for (int length = 1; path[length - 1]; length++) {
        if (path[length] && path[length] != '/')
            continue;
        char *folder = memory_format("%.*s", length, path);
        if (access(folder, F_OK) != 0)
            temporary_files_add(folder, true);
        free(folder);
    }
}

static int import(const struct cli_operands *traces, const char *output)
{
    struct cli_destination destination;
    if (cli_destination_choose(&destination, output, NULL, false) != CLI_OK)
        return CLI_ERROR;
    if (cli_overwrite_check(destination.file, destination.report.format,
                            (const char *const *)traces->words, (size_t)traces->count) != CLI_OK)
        return CLI_ERROR;
    if (destination.folder && cli_folder_holds_recording(destination.folder))
        return cli_fail("%s already holds a recording: choose another folder", destination.folder);
    note_new_folders(destination.folder ? destination.folder : CLI_RUNS_FOLDER);
    char *folder = cli_folder_create(destination.folder, false);
    if (!folder)
        return CLI_ERROR;
    if (!destination.folder)
        temporary_files_add(folder, true);
    int status = import_traces(traces->words, folder);
    if (status == CLI_OK)
        status = cli_summary_print(folder, stdout, &destination);
    free(folder);
    return status;
}

#else

static int import(const struct cli_operands *traces, const char *output)
{
    (void)traces, (void)output;
    return cli_fail("this lapwing was built without yajl and zlib, which read traces: install "
                    "libyajl-dev and zlib1g-dev and build again");
}

#endif

static int run(int argc, char **argv)
{
    struct request request = {0};
    struct cli_operands traces;
    int status = cli_options_parse(&cli_import, argc, argv, &request, &traces);
    if (status != CLI_OK)
        return status;
    if (!traces.count)
        return cli_fail("import needs a trace, as in: lapwing import trace.json.gz");
    return import(&traces, request.output);
}

const struct cli_subcommand cli_import = {
    .name = "import",
    .summary = "turn a trace from torch.profiler or another tool into a recording",
    .usage = "[-o DIR] TRACE...",
    .description =
        "Reads Chrome trace JSON, plain or gzipped, as PyTorch, ONNX Runtime, Clang, Node and "
        "Lapwing write it, and prints a summary. Several traces become the ranks of one job, and a "
        "folder stands for the traces in it. lapwing report and lapwing compare take a single "
        "trace "
        "as it is, but read a recording much faster.",
    .groups = groups,
    .examples = {"Example", "lapwing import -o before rank0.json.gz rank1.json.gz\n"
                            "lapwing report before -o before.html"},
    .run = run,
};
