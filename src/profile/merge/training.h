#ifndef LW_PROFILE_MERGE_TRAINING_H
#define LW_PROFILE_MERGE_TRAINING_H

#include "profile/builder/builder.h"

/* Chooses the main loop of the latest run that has one, and joins it with the other ranks'.
 * It needs the ranks and the repeats, and the processes in the order they were read. */
void lw_finish_training(struct lw_builder *builder);

#endif
