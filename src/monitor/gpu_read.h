/* Reading one GPU. Each call fills in its own figures and their reasons, under the NVML lock. */
#ifndef LW_MONITOR_GPU_READ_H
#define LW_MONITOR_GPU_READ_H

#include "monitor/gpu_cards.h"

#include <lapwing/gpu.h>

/* Its identity, memory, utilization and power. */
void lw_gpu_read_state(const struct lw_gpu_card *card, lapwing_gpu_reading *reading);

void lw_gpu_read_energy(const struct lw_gpu_card *card, lapwing_gpu_reading *reading);

/* What the `pids` hold on each card of a list, into as many readings. */
void lw_gpu_read_processes(const struct lw_gpu_card *const *cards, size_t card_count,
                           const int64_t *pids, size_t pid_count, lapwing_gpu_reading *readings);

#endif
