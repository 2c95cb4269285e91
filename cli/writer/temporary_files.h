/* Files and folders that are removed when the command exits, or a signal ends it. So a writer that
 * fails or is interrupted leaves no part of a recording behind. */
#ifndef LW_CLI_WRITER_TEMPORARY_FILES_H
#define LW_CLI_WRITER_TEMPORARY_FILES_H

#include <stdbool.h>

/* A file's name starts with a dot. A folder is removed only if it is empty by then. */
void temporary_files_add(const char *path, bool is_folder);

/* Takes the dot from the name of each file. They are still temporary.
 * Returns 0 or an errno. */
int temporary_files_publish(void);

/* What has been added so far is no longer temporary. */
void temporary_files_keep(void);

void temporary_files_remove(void);

#endif
