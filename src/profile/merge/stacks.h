/* Gives sampled stacks their scopes, and adds them up by thread and by command. */
#ifndef LW_PROFILE_MERGE_STACKS_H
#define LW_PROFILE_MERGE_STACKS_H

#include "profile/builder/builder.h"

/* Before the processes and the scopes are put in order. */
void lw_finish_stacks(struct lw_builder *builder);

/* Fills `all`. */
void lw_sum_samplings(struct lw_stacks *stacks);

#endif
