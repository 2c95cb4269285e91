/* PSS and GPU memory, which take milliseconds to read. Call these outside the recorder's locks. */
#ifndef LW_MONITOR_LEVELS_H
#define LW_MONITOR_LEVELS_H

#include "format/layout.h"
#include "monitor/backoff.h"

/* Reads LW_LEVEL_PSS or LW_LEVEL_GPU, and credits it to the open watches. It gives -1 if it could
 * not, and for the GPU then sets `unknown`. `backoff` is charged. Either pointer may be null. */
int64_t lw_level_read(enum lw_level level, struct lw_backoff *backoff, const char **unknown);

/* How many readings of the PSS have been estimates. Ask before and after those of interest. */
uint64_t lw_level_pss_estimates(void);
void lw_level_note_pss_estimate(void);

#endif
