/* Merges each thread's tree into the profile's. */
#ifndef LW_PROFILE_READ_THREADS_H
#define LW_PROFILE_READ_THREADS_H

#include "profile/builder/builder.h"
#include "profile/read/file.h"

void lw_read_threads(struct lw_builder *builder, struct lw_file *file, uint32_t process);

#endif
