/* What may make a trial's figures misleading, each with its remedy. A kind of warning is given
 * once for a trial, and names the first candidate that shows it. A busy machine is named once in
 * all. */
#ifndef LW_PROFILE_MERGE_TRIAL_WARNINGS_H
#define LW_PROFILE_MERGE_TRIAL_WARNINGS_H

#include "profile/builder/builder.h"

void lw_warn_of_trial(struct lw_builder *builder, const struct lw_trial *trial);

#endif
