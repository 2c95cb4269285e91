/* Splits every row's figures by repeat, so that a comparison can see how far whole runs differ.
 * It goes before the processes and the rows are put in order. */
#ifndef LW_PROFILE_MERGE_REPEATS_H
#define LW_PROFILE_MERGE_REPEATS_H

#include "profile/builder/builder.h"

void lw_finish_repeats(struct lw_builder *builder);

#endif
