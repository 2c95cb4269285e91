/* Reads all of one file into a builder. */
#ifndef LW_PROFILE_READ_CONTENTS_H
#define LW_PROFILE_READ_CONTENTS_H

#include "profile/builder/builder.h"
#include "profile/read/file.h"

/* `file` is open. `path` is empty for this process's own block. */
void lw_read_contents(struct lw_builder *builder, struct lw_file *file, const char *path);

#endif
