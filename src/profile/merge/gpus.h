/* Merges what every poller saw of each card. */
#ifndef LW_PROFILE_MERGE_GPUS_H
#define LW_PROFILE_MERGE_GPUS_H

#include "profile/builder/builder.h"

void lw_finish_gpus(struct lw_builder *builder);

#endif
