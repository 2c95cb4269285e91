/* Turns misuse and loss into warnings, each with its remedy. */
#ifndef LW_PROFILE_MERGE_WARNINGS_H
#define LW_PROFILE_MERGE_WARNINGS_H

#include "profile/builder/builder.h"

void lw_finish_warnings(struct lw_builder *builder);

#endif
