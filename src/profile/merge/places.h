/* Adds up sampled stacks by place: the waits, and the hottest code of scopes, threads and callers.
 */
#ifndef LW_PROFILE_MERGE_PLACES_H
#define LW_PROFILE_MERGE_PLACES_H

#include "profile/builder/builder.h"

/* Once the functions are in order, and before the processes and the scopes are. */
void lw_finish_places(struct lw_builder *builder);

/* After their scopes have moved. It drops all but the largest of each. */
void lw_order_scope_functions(struct lw_stacks *stacks);

#endif
