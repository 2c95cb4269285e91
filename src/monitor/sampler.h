/* A monitor's samples: taking them, and their peaks and means.
 * One thread at a time begins, samples and ends. Any may ask for figures meanwhile. */
#ifndef LW_MONITOR_SAMPLER_H
#define LW_MONITOR_SAMPLER_H

#include "os/os.h"

#include <lapwing/resources.h>

struct lw_sampler;

/* Null when memory runs out, which lw_sampler_free accepts. */
struct lw_sampler *lw_sampler_create(const lapwing_monitor_options *options);
void lw_sampler_free(struct lw_sampler *sampler);

/* Beginning and ending each take a sample. Beginning forgets the figures so far. */
void lw_sampler_begin(struct lw_sampler *sampler);
void lw_sampler_sample(struct lw_sampler *sampler);
void lw_sampler_end(struct lw_sampler *sampler);

/* Not in a child forked since it began. */
bool lw_sampler_is_running(const struct lw_sampler *sampler);

lapwing_monitor_figures lw_sampler_figures(const struct lw_sampler *sampler);
bool lw_sampler_gpu(const struct lw_sampler *sampler, size_t position,
                    lapwing_monitor_gpu_figures *gpu);

#endif
