/* A monitor's readings: taking them, and their peaks and means.
 * One thread at a time begins, polls and ends. Any may ask for figures meanwhile. */
#ifndef LW_MONITOR_POLLER_H
#define LW_MONITOR_POLLER_H

#include "os/os.h"

#include <lapwing/resources.h>

struct lw_poller;

/* Null when memory runs out, which lw_poller_free accepts. */
struct lw_poller *lw_poller_create(const lapwing_monitor_options *options);
void lw_poller_free(struct lw_poller *poller);

/* Beginning and ending each take a reading. Beginning forgets the figures so far. */
void lw_poller_begin(struct lw_poller *poller);
void lw_poller_poll(struct lw_poller *poller);
void lw_poller_end(struct lw_poller *poller);

/* Not in a child forked since it began. */
bool lw_poller_is_running(const struct lw_poller *poller);

lapwing_monitor_figures lw_poller_figures(const struct lw_poller *poller);
bool lw_poller_gpu(const struct lw_poller *poller, size_t position,
                   lapwing_monitor_gpu_figures *gpu);

#endif
