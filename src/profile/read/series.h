/* Reads a series, whose points stay on the wall clock. */
#ifndef LW_PROFILE_READ_SERIES_H
#define LW_PROFILE_READ_SERIES_H

#include "profile/builder/builder.h"
#include "profile/read/file.h"

void lw_read_series(struct lw_builder *builder, struct lw_file *file, uint32_t process,
                    const struct lw_series_record *record, size_t name_limit);

#endif
