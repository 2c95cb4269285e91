#include "cli/cli.h"
#include "cli/commands/commands.h"
#include "cli/options/help.h"

#include "os/output_folder.h"

#include <lapwing/base.h>

#include <errno.h>
#include <string.h>

static const struct cli_subcommand *const subcommands[] = {
    &cli_run, &cli_bench, &cli_import, &cli_report, &cli_compare, &cli_top, NULL,
};

static const struct cli_option options[] = {
    {.name = "help", .letter = 'h', .help = "show this help; after a command, show that command's"},
    {.name = "version", .help = "show the version"},
    {0},
};

static const struct cli_option_group groups[] = {
    {.heading = "Options", .options = options},
    {0},
};

const struct cli_subcommand cli_lapwing = {
    .name = "",
    .usage = "COMMAND [OPTION]...",
    .description = "Shows where a program's time, CPU, memory and GPU went, and whether a change "
                   "made it faster.",
    .subcommands = subcommands,
    .groups = groups,
    .examples = {"Example", "lapwing run -- ./server --once\n"
                            "lapwing report --format json"}};

static int finish_output(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return cli_fail("cannot write to standard output: %s", strerror(errno));
    return CLI_OK;
}

static int print_help(const struct cli_subcommand *subcommand)
{
    cli_help_print(subcommand, stdout);
    return finish_output();
}

int main(int argc, char **argv)
{
    lw_os_drop_folder_release(); /* The library in us was getting ready to record as a program. */
    if (argc < 2) {
        cli_help_print(&cli_lapwing, stderr);
        return CLI_ERROR;
    }
    if (argc > 2 && strcmp(argv[1], "help") == 0) {
        argv[1] = argv[2];
        argv[2] = (char *)"--help";
        argv[argc = 3] = NULL;
    }
    const char *word = argv[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
        return print_help(&cli_lapwing);
    if (strcmp(word, "--version") == 0) {
        printf("lapwing %s\n", lapwing_version());
        return finish_output();
    }
    for (const struct cli_subcommand *const *each = subcommands; *each; each++) {
        if (strcmp(word, (*each)->name) == 0) {
            int status = (*each)->run(argc - 1, argv + 1);
            return status == CLI_WANTS_HELP ? print_help(*each) : status;
        }
    }
    return cli_fail("unknown command '%s': see lapwing --help", word);
}
