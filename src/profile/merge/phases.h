/* Works out each phase's figures, and puts the phases in order. */
#ifndef LW_PROFILE_MERGE_PHASES_H
#define LW_PROFILE_MERGE_PHASES_H

#include "profile/builder/builder.h"

void lw_finish_phases(struct lw_builder *builder);

#endif
