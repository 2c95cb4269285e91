/* Tells workers that wait for work from threads that are held up. */
#ifndef LW_PROFILE_MERGE_IDLE_H
#define LW_PROFILE_MERGE_IDLE_H

#include "profile/profile.h"

/* Sets each stack's `is_idle`, once it has its scope. False when memory runs out. */
bool lw_mark_idle_stacks(struct lw_stacks *stacks);

#endif
