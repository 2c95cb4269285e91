/* What launchers saw of their commands. */
#ifndef LW_PROFILE_READ_COMMANDS_H
#define LW_PROFILE_READ_COMMANDS_H

#include "profile/builder/builder.h"
#include "profile/read/file.h"

void lw_read_command(struct lw_builder *builder, const struct lw_file *file,
                     const struct lw_command_record *record, size_t title_limit);

#endif
