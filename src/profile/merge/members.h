/* Adds what launchers saw to the processes that also recorded. */
#ifndef LW_PROFILE_MERGE_MEMBERS_H
#define LW_PROFILE_MERGE_MEMBERS_H

#include "profile/builder/builder.h"

/* It goes first, while the processes are as they were read. */
void lw_finish_members(struct lw_builder *builder);

#endif
