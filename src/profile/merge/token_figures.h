/* A language model's overall figures and verdicts, from the values of its runs. */
#ifndef LW_PROFILE_MERGE_TOKEN_FIGURES_H
#define LW_PROFILE_MERGE_TOKEN_FIGURES_H

#include "profile/builder/builder.h"

/* Gives it `tokens`, with every value unknown. False when memory runs out. */
bool lw_candidate_add_tokens(struct lw_builder *builder, struct lw_candidate *candidate);

/* The caller has set the counts, `each` of all but the peak, and the two overall percentiles, and
 * has finished the trial's first candidate. */
void lw_finish_token_figures(struct lw_builder *builder, const struct lw_trial *trial,
                             struct lw_candidate *candidate);

#endif
