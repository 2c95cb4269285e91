/* Adds a file's runs of a phase to those of its name. */
#ifndef LW_PROFILE_READ_PHASES_H
#define LW_PROFILE_READ_PHASES_H

#include "profile/builder/builder.h"
#include "profile/read/file.h"

void lw_read_phase(struct lw_builder *builder, struct lw_file *file,
                   const struct lw_phase_record *record, size_t name_limit);

#endif
