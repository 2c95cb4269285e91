/* The --help of a subcommand, laid out from its table. */
#ifndef LW_CLI_OPTIONS_HELP_H
#define LW_CLI_OPTIONS_HELP_H

#include "cli/options/table.h"

#include <stdio.h>

void cli_help_print(const struct cli_subcommand *subcommand, FILE *stream);

struct cli_help_text {
    char text[1024];
};

/* Such as "-o, --output FILE" or "--timeline[=SIZE]". */
struct cli_help_text cli_help_term(const struct cli_option *option);

/* The option's help, with its choices filled in. */
struct cli_help_text cli_help_of(const struct cli_option *option);

#endif
