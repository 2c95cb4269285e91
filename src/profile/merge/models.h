/* Sets what models' workers found against the first candidate, and merges their facts. */
#ifndef LW_PROFILE_MERGE_MODELS_H
#define LW_PROFILE_MERGE_MODELS_H

#include "profile/builder/builder.h"

void lw_finish_models(struct lw_builder *builder);

#endif
