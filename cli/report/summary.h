/* The report that `run` and `bench` end with. */
#ifndef LW_CLI_REPORT_SUMMARY_H
#define LW_CLI_REPORT_SUMMARY_H

#include "cli/options/destination.h"

#include <stdio.h>

/* Prints the folder's report to `stream`, then on standard error the command that shows it again.
 * If the report has a file, it goes there, and `stream` gets the usual text.
 * Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int cli_summary_print(const char *folder, FILE *stream, const struct cli_destination *destination);

/* Each prints a line on standard error. The first is a command on `folder` that can be pasted. */
void cli_summary_hint(const char *lead, const char *folder, const char *flags);
void cli_summary_saved(const char *file);

#endif
