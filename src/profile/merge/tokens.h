/* Gives each language model's candidate its runs' tokens and its workers' loads. */
#ifndef LW_PROFILE_MERGE_TOKENS_H
#define LW_PROFILE_MERGE_TOKENS_H

#include "profile/builder/builder.h"

/* After lw_finish_trials. */
void lw_finish_tokens(struct lw_builder *builder);

#endif
