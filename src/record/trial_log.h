/* Writing a trial to the recording. One thread writes a trial, and none of this may hold a lock. */
#ifndef LW_RECORD_TRIAL_LOG_H
#define LW_RECORD_TRIAL_LOG_H

#include "format/trial.h"

#include <stdbool.h>
#include <stddef.h>

/* Writes nothing when recording is off, when there was no room, or in a child forked since. */
struct lw_trial_log {
    struct lw_trial_record *record;
    struct lw_trial_page *page;
    uint8_t *statuses; /* The page's, or null. */
    uint32_t generation;
};

/* `head` has everything that is known at the start, apart from the texts and the candidates. */
struct lw_trial_log lw_trial_log_open(const struct lw_trial_record *head, const char *name,
                                      const char *const *candidates, const double *items);
/* `status` is kept only for commands. */
void lw_trial_log_run(struct lw_trial_log *log, const struct lw_trial_run *run, uint8_t status);
void lw_trial_log_idle(struct lw_trial_log *log, size_t candidate, int64_t idle_ns, int64_t cpu_ns);
void lw_trial_log_unsettled(struct lw_trial_log *log, size_t candidate);
void lw_trial_log_end(struct lw_trial_log *log, enum lw_trial_stop stop, int64_t elapsed_ns,
                      const struct lw_trial_conditions *conditions);

#endif
