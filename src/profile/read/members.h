/* Reads the processes that a launcher saw. */
#ifndef LW_PROFILE_READ_MEMBERS_H
#define LW_PROFILE_READ_MEMBERS_H

#include "profile/builder/builder.h"

void lw_read_members(struct lw_builder *builder, const struct lw_command_record *record,
                     const char *host);

/* Returns false if the payload makes no sense. */
bool lw_read_member_end(struct lw_builder *builder, const void *payload, size_t bytes);

#endif
