/* Puts each series' points on the recording's time axis. */
#ifndef LW_PROFILE_MERGE_SERIES_H
#define LW_PROFILE_MERGE_SERIES_H

#include "profile/builder/builder.h"

void lw_finish_series(struct lw_builder *builder);

#endif
