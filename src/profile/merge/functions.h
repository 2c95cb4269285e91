/* Adds up sampled stacks by function. */
#ifndef LW_PROFILE_MERGE_FUNCTIONS_H
#define LW_PROFILE_MERGE_FUNCTIONS_H

#include "profile/builder/builder.h"

void lw_finish_functions(struct lw_builder *builder);

#endif
