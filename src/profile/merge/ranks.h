/* Lists a job's ranks, and warns if they are not those of one whole job. */
#ifndef LW_PROFILE_MERGE_RANKS_H
#define LW_PROFILE_MERGE_RANKS_H

#include "profile/builder/builder.h"

/* It goes before anything is put in order. */
void lw_finish_ranks(struct lw_builder *builder);

#endif
