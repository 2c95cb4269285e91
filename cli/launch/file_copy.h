#ifndef LW_CLI_LAUNCH_FILE_COPY_H
#define LW_CLI_LAUNCH_FILE_COPY_H

#include <stdbool.h>

/* Copies the recording file at `from` to `name` in `folder`, privately and all or nothing, unless
 * its writer is alive. Returns whether it did, and prints the cause of a failure. */
bool cli_copy_if_finished(const char *from, const char *folder, const char *name);

#endif
