/* Sends polled series as counter tracks. Internal. */
#ifndef LW_PROFILE_TIMELINE_SERIES_H
#define LW_PROFILE_TIMELINE_SERIES_H

#include "profile/timeline/tracks.h"

/* Those that go beside the process that `tracks` has begun. */
void lw_play_series(struct lw_timeline_reader *reader, struct lw_tracks *tracks, uint32_t process);

#endif
