/* The whole recording's wall time, CPU and peak memory. Needs the processes and the tree's members
 * in order, and the phases finished. */
#ifndef LW_PROFILE_MERGE_USAGE_H
#define LW_PROFILE_MERGE_USAGE_H

#include "profile/builder/builder.h"

void lw_finish_usage(struct lw_builder *builder);

#endif
