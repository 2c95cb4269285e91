/* Merges the files of one process, and what its launcher saw, into one entry. */
#ifndef LW_PROFILE_READ_PROCESSES_H
#define LW_PROFILE_READ_PROCESSES_H

#include "profile/builder/builder.h"
#include "profile/read/file.h"

/* Each gives an index into `processes`, or LW_NO_INDEX when memory runs out. */
uint32_t lw_place_process(struct lw_builder *builder, const struct lw_header *header, uint64_t key,
                          int64_t pid);
uint32_t lw_read_process(struct lw_builder *builder, const struct lw_file *file);

#endif
