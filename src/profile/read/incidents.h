/* Reads a file's counts of misuse and loss, and warns of what befell the file itself. */
#ifndef LW_PROFILE_READ_INCIDENTS_H
#define LW_PROFILE_READ_INCIDENTS_H

#include "profile/builder/builder.h"
#include "profile/read/file.h"

void lw_read_incidents(struct lw_builder *builder, const struct lw_file *file);

#endif
