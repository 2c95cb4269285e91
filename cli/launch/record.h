/* What `lapwing run` does: recording a command from its start to the summary. */
#ifndef LW_CLI_LAUNCH_RECORD_H
#define LW_CLI_LAUNCH_RECORD_H

#include "cli/launch/child.h"
#include "cli/options/destination.h"

/* It chooses the child's folder. `argv` is our own, from "run" onwards, and ends with the child's.
 * Returns the status to exit with, or ends by the signal that ended the command. */
int cli_record_command(struct cli_child_options *child, const struct cli_destination *destination,
                       bool append, char *const *argv);

#endif
