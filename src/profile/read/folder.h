/* Which of a folder's files to read. */
#ifndef LW_PROFILE_READ_FOLDER_H
#define LW_PROFILE_READ_FOLDER_H

#include "base/index.h"

#include <stdbool.h>

/* Whether a name in a folder is that of a recording's file. */
bool lw_is_recording_file(const char *name);

/* Calls `visit` with the path of each recording file, in order of name, until it returns false. Of
 * several copies of a file it gives only the most complete, in the place of the first.
 * Returns 0 or an errno.
 * Unless `workers` is null, it first gains the id of each worker process's file. */
int lw_folder_visit_recordings(const char *folder, struct lw_index *workers,
                               bool (*visit)(const char *path, void *context), void *context);

#endif
