/* Writes one thread's steps to the recording. */
#ifndef LW_TORCH_STEP_LOG_H
#define LW_TORCH_STEP_LOG_H

#include "format/steps.h"

#include <lapwing/stat.h>

/* Zeroed at first. With no room in the recording, every call does nothing. */
struct step_log {
    struct lw_steps_record *record;
    lapwing_stat *stat;
    uint64_t memory_stride;
};

void step_log_grow_first(struct step_log *log, enum lw_step_end ends_with, int64_t more_ns);
void step_log_add(struct step_log *log, int64_t began_ns, int64_t ended_ns,
                  const int64_t parts_ns[static LW_STEP_PARTS]);
void step_log_add_evaluation(struct step_log *log, uint64_t passes, int64_t ns);

/* In a forked child. */
void step_log_forget(void);

#endif
