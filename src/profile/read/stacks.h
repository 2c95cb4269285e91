/* Reads the sampled stacks of a command. */
#ifndef LW_PROFILE_READ_STACKS_H
#define LW_PROFILE_READ_STACKS_H

#include "format/stacks.h"
#include "profile/builder/builder.h"
#include "profile/read/file.h"

/* Returns false if the payload makes no sense. */
bool lw_read_stacks(struct lw_builder *builder, struct lw_file *file,
                    const struct lw_stacks_record *record, size_t bytes);

/* Says which scope has this lw_path_of, for the stacks that have been read. */
void lw_note_sampled_scope(struct lw_builder *builder, uint64_t path, uint32_t scope);

#endif
