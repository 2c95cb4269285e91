/* Works out each trial's figures and verdicts, and gives its candidates their phases. */
#ifndef LW_PROFILE_MERGE_TRIALS_H
#define LW_PROFILE_MERGE_TRIALS_H

#include "profile/builder/builder.h"

void lw_finish_trials(struct lw_builder *builder);

/* Its figures and verdict, from its runs and those of the first. */
void lw_finish_candidate(struct lw_builder *builder, const struct lw_trial *trial,
                         struct lw_candidate *candidate);

#endif
