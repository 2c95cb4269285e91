/* Keeps apart the candidates of different benchmarks that have the same name. */
#ifndef LW_PROFILE_MERGE_TRIAL_LABELS_H
#define LW_PROFILE_MERGE_TRIAL_LABELS_H

#include "profile/builder/builder.h"

/* It goes after the tree, and before the flat list. */
void lw_label_candidates(struct lw_builder *builder);

#endif
