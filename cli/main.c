#include "cli/cli.h"

#include "os/output_folder.h"

#include <lapwing/base.h>

#include <stdio.h>
#include <string.h>

static const char help[] =
    "Usage: lapwing COMMAND [OPTION]...\n"
    "\n"
    "Shows where a program's time, CPU, memory and GPU went, and whether a change\n"
    "made it faster.\n"
    "\n"
    "Commands:\n"
    "  run      run a program, record it and print a summary\n"
    "  bench    benchmark and compare ONNX models or commands\n"
    "  report   print a recording, as tables, a page, JSON or a trace\n"
    "  compare  show what changed between two runs, and fail on a regression\n"
    "  top      watch a running job, and find where it hangs\n"
    "\n"
    "Options:\n"
    "  -h, --help     show this help; after a command, show that command's\n"
    "      --version  show the version\n"
    "\n"
    "Example:\n"
    "  lapwing run -- ./server --once\n"
    "  lapwing report --format json\n";

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} subcommands[] = {{"run", cli_run},
                   {"bench", cli_bench},
                   {"report", cli_report},
                   {"compare", cli_compare},
                   {"top", cli_top}};

int main(int argc, char **argv)
{
    lw_os_drop_folder_release(); /* The library in us was getting ready to record as a program. */
    if (argc < 2) {
        fputs(help, stderr);
        return CLI_ERROR;
    }
    if (argc > 2 && strcmp(argv[1], "help") == 0) {
        argv[1] = argv[2];
        argv[2] = (char *)"--help";
        argv[argc = 3] = NULL;
    }
    const char *word = argv[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
        return cli_print(help);
    if (strcmp(word, "--version") == 0) {
        char line[64];
        snprintf(line, sizeof line, "lapwing %s\n", lapwing_version());
        return cli_print(line);
    }
    for (size_t i = 0; i < sizeof subcommands / sizeof *subcommands; i++)
        if (strcmp(word, subcommands[i].name) == 0)
            return subcommands[i].run(argc - 1, argv + 1);
    return cli_fail("unknown command '%s': see lapwing --help", word);
}
