/* Keeps `-o FILE` from destroying what it was meant to read. */
#ifndef LW_CLI_REPORT_OVERWRITE_H
#define LW_CLI_REPORT_OVERWRITE_H

#include <lapwing/profile.h>

/* Refuses a `file` that is one of the inputs, or a trace that a JSON report would replace, as
 * when a wildcard follows -o. `file` and an input may be null.
 * Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int cli_overwrite_check(const char *file, lapwing_format format, const char *const *inputs,
                        size_t input_count);

#endif
