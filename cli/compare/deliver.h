/* Writes a comparison where it was asked for, and gives the command's exit status. */
#ifndef LW_CLI_COMPARE_DELIVER_H
#define LW_CLI_COMPARE_DELIVER_H

#include "cli/compare/comparison.h"

/* Whether a comparison can be written in it. */
bool cli_comparison_has_format(lapwing_format format);

/* A null `file` is standard output. Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int cli_comparison_write(const struct cli_comparison *comparison, lapwing_format format,
                         const char *file);

/* It prints why nothing was judged, unless the text is already on the user's terminal. */
int cli_comparison_status(const struct cli_comparison *comparison, bool text_was_printed);

#endif
