/* What `lapwing report` does, for the subcommands that end with a report. */
#ifndef LW_CLI_COMMANDS_REPORT_H
#define LW_CLI_COMMANDS_REPORT_H

#include <lapwing/profile.h>

/* Writes the report or the trace of a recording to `file`.
 * Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int cli_report_save(const char *folder, const lapwing_report_options *options, const char *file);

#endif
