/* Reads the record of a barrier whose participants are in one process. */
#ifndef LW_PROFILE_READ_BARRIER_H
#define LW_PROFILE_READ_BARRIER_H

#include "profile/builder/builder.h"
#include "profile/read/file.h"

/* Returns false if the payload makes no sense, or would not keep still. */
bool lw_read_barrier(struct lw_builder *builder, struct lw_file *file, const void *payload,
                     size_t bytes);

#endif
