/* Reads the records that refer to a file's scopes: concurrency and devices. */
#ifndef LW_PROFILE_READ_WRITTEN_H
#define LW_PROFILE_READ_WRITTEN_H

#include "format/concurrent.h"
#include "profile/builder/builder.h"
#include "profile/read/file.h"

/* Before the file's threads, which use the builder's `callers_by_node`. Returns false if
 * the payload makes no sense. */
bool lw_read_concurrent(struct lw_builder *builder, const struct lw_concurrent_entry *entries,
                        size_t bytes);

/* After the file's threads, which filled the builder's `scopes_by_node`. */
void lw_read_written_records(struct lw_builder *builder, struct lw_file *file);

#endif
