/* What -o means to `run` and `bench`: the recording's folder, or a file for the report. */
#ifndef LW_CLI_OPTIONS_DESTINATION_H
#define LW_CLI_OPTIONS_DESTINATION_H

#include <lapwing/profile.h>

struct cli_destination {
    const char *folder;            /* Null for a new one under lapwing-runs/. */
    const char *file;              /* Null for none. */
    lapwing_report_options report; /* For the file, or without one for the summary. */
};

/* `output` and `format` are those of -o and --format, or null. It makes sure now that the file can
 * be written, since the run may be long. Returns CLI_OK, or prints the cause and returns CLI_ERROR.
 */
int cli_destination_choose(struct cli_destination *destination, const char *output,
                           const char *format, bool append);

#endif
