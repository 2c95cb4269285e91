/* Walks a file's list of records. */
#ifndef LW_PROFILE_READ_RECORDS_H
#define LW_PROFILE_READ_RECORDS_H

#include "profile/builder/builder.h"
#include "profile/read/file.h"

/* `process` is LW_NO_INDEX for a launcher's file. */
void lw_read_records(struct lw_builder *builder, struct lw_file *file, uint32_t process);

#endif
