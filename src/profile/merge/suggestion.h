/* Chooses how a report without scopes suggests getting some. */
#ifndef LW_PROFILE_MERGE_SUGGESTION_H
#define LW_PROFILE_MERGE_SUGGESTION_H

#include "profile/builder/builder.h"

void lw_finish_suggestion(struct lw_builder *builder);

#endif
