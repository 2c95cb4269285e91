/* The subcommands, each in the file of its name. */
#ifndef LW_CLI_COMMANDS_COMMANDS_H
#define LW_CLI_COMMANDS_COMMANDS_H

#include "cli/options/table.h"

extern const struct cli_subcommand cli_run, cli_bench, cli_import, cli_report, cli_compare, cli_top;

/* The command itself, in cli/main.c. It lists the others. */
extern const struct cli_subcommand cli_lapwing;

#endif
