/* Writing GPU readings into the recording. Each call takes the store lock. */
#ifndef LW_RECORD_GPU_LOG_H
#define LW_RECORD_GPU_LOG_H

#include <lapwing/gpu.h>

struct lw_gpu_identity {
    const char *uuid, *name;
    unsigned index;
    int instance; /* -1 for a whole card. */
};

/* All of a process's pollers share one log for a card, until it forks. Null, which the other calls
 * accept, when recording is off or there is no room. */
struct lw_gpu_log;
struct lw_gpu_log *lw_gpu_log_open(const struct lw_gpu_identity *identity);

/* `at_ns` is monotonic. A reading from before the latest one, or before a reset, is left out. */
void lw_gpu_log_add(struct lw_gpu_log *log, const lapwing_gpu_reading *reading, int64_t at_ns,
                    bool with_energy);

/* The driver gives nothing for now. No reading stands for the time until it does again. */
void lw_gpu_log_interrupt(struct lw_gpu_log *log, const char *reason);

void lw_gpu_log_close(struct lw_gpu_log *log);

/* Empties every card's totals. */
void lw_gpu_log_reset(void);

enum lw_gpu_warning {
    LW_GPU_WARNING_UNREADABLE,
    LW_GPU_WARNING_DRIVER,
    LW_GPU_WARNING_MISSING,
    LW_GPU_WARNING_ORDER,
    LW_GPU_WARNING_PROFILER
};

/* Each kind is recorded once. `cause` completes its message, or is null. */
void lw_gpu_log_warn(enum lw_gpu_warning kind, const char *cause);

#endif
