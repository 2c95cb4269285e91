/* Puts the barriers in order, and allows for having tested many. */
#ifndef LW_PROFILE_MERGE_BARRIERS_H
#define LW_PROFILE_MERGE_BARRIERS_H

#include "profile/builder/builder.h"

void lw_finish_barriers(struct lw_builder *builder);

#endif
