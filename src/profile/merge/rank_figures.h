/* Each path's time over the ranks, and each rank's and process's own. */
#ifndef LW_PROFILE_MERGE_RANK_FIGURES_H
#define LW_PROFILE_MERGE_RANK_FIGURES_H

#include "profile/builder/builder.h"

/* It goes after the ranks are listed, and before anything is put in order. */
void lw_finish_rank_figures(struct lw_builder *builder);

#endif
