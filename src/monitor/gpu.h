/* Polls GPUs into the recording: each card's totals, and series for its counter tracks.
 * Without a driver, the first call costs one search for its library, and the later ones nothing.
 * All of these allocate, so none may be called under the recorder's locks. */
#ifndef LW_MONITOR_GPU_H
#define LW_MONITOR_GPU_H

#include <lapwing/gpu.h>

/* For one thread at a time. Every call accepts null, which stands for no GPU. */
struct lw_gpus;

#define LW_GPUS_ALL UINT64_MAX

/* Opens the visible GPUs whose bits are set in `chosen`, numbered as for lapwing_gpu_read. Null if
 * there are none. It waits some seconds for the driver to start, and then the cards come later. */
struct lw_gpus *lw_gpus_open(uint64_t chosen);

/* The same for the command, once its recorder has started. It waits a second at most, warns of a
 * chosen GPU that is not there, and may gain a child process, which lasts until the close. */
struct lw_gpus *lw_gpus_open_for_launcher(uint64_t chosen);

/* Takes a reading, with the memory that `pids` hold; with no pids, that figure is left out. Driver
 * calls can take milliseconds, so it skips a turn that would spend over 2% of the time in them,
 * unless it is the `last`. It waits half a second for the first and the last, and 5 ms for others:
 * a later turn takes an answer that is late. Returns whether there is a new reading. */
bool lw_gpus_poll(struct lw_gpus *gpus, const int64_t *pids, size_t pid_count, bool last);

/* Whether the next reading has been asked for already. */
bool lw_gpus_is_waiting(const struct lw_gpus *gpus);

/* The latest reading of each open GPU. Energy is read once a second, and in the last reading. */
size_t lw_gpus_count(const struct lw_gpus *gpus);
const lapwing_gpu_reading *lw_gpus_latest(const struct lw_gpus *gpus, size_t position);

void lw_gpus_close(struct lw_gpus *gpus);

/* What `pids` now hold on all visible GPUs, in bytes. It needs nothing open. Gives LAPWING_UNKNOWN,
 * as when there is no GPU, and then a static reason in `unknown`, which may be null. */
int64_t lw_gpu_memory_of(const int64_t *pids, size_t pid_count, const char **unknown);

#endif
