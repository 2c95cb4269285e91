/* Reads the records that refer to a file's scopes: devices, their work, and weighted stacks. */
#ifndef LW_PROFILE_READ_WRITTEN_H
#define LW_PROFILE_READ_WRITTEN_H

#include "profile/builder/builder.h"
#include "profile/read/file.h"

/* After the file's threads, which filled the builder's `scopes_by_node`. */
void lw_read_written_records(struct lw_builder *builder, struct lw_file *file);

#endif
