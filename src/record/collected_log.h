/* Writing what a trial's commands recorded, in a launcher whose trial has begun.
 *
 * Like the timeline it has room of its own beside the memory limit, so it cannot crowd out the
 * runs' times. */
#ifndef LW_RECORD_COLLECTED_LOG_H
#define LW_RECORD_COLLECTED_LOG_H

#include "format/collected.h"

#include <stdbool.h>
#include <stddef.h>

struct lw_collected_log {
    struct lw_collection_record *record;
    size_t used, room; /* In bytes. */
};

/* Each of these three returns false if there was no room. */
bool lw_collected_log_open(struct lw_collected_log *log, size_t candidate_count);
bool lw_collected_log_row(struct lw_collected_log *log, uint32_t kind, uint32_t parent,
                          const char *name, const char *set);
bool lw_collected_log_run(struct lw_collected_log *log, const struct lw_collected_run_record *head,
                          const struct lw_collected_entry *entries, size_t count);

void lw_collected_log_unclean(struct lw_collected_log *log, size_t candidate);
void lw_collected_log_abrupt(struct lw_collected_log *log, size_t candidate);

/* Withdraws the runs of `round`, which will not be whole. No run may follow. */
void lw_collected_log_full(struct lw_collected_log *log, uint64_t round);

#endif
