/* Writes a loop's steps to the recording. Threads that run one model, as a server's do, share a
 * log. Every call accepts a null one. */
#ifndef LW_TORCH_STEP_LOG_H
#define LW_TORCH_STEP_LOG_H

#include "format/steps.h"

#include <stdbool.h>

struct step_log;

/* The log of the loop that begins with `actor`. Null if there is no room. */
struct step_log *step_log_find(enum lw_step_end ends_with, uint64_t actor, bool *is_new);

void step_log_grow_first(struct step_log *log, int64_t more_ns);
void step_log_add(struct step_log *log, int64_t began_ns, int64_t ended_ns,
                  const int64_t parts_ns[static LW_STEP_PARTS]);
void step_log_add_evaluation(struct step_log *log, int64_t ns);

/* In a forked child. */
void step_log_forget(void);

#endif
