/* Puts the stats in their stable order. */
#ifndef LW_PROFILE_MERGE_STATS_H
#define LW_PROFILE_MERGE_STATS_H

#include "profile/builder/builder.h"

void lw_finish_stats(struct lw_builder *builder);

#endif
