/* Matches a barrier's reports into rounds, in its record. One thread at a time. */
#ifndef LW_RECORD_BARRIER_LOG_H
#define LW_RECORD_BARRIER_LOG_H

#include "format/barrier.h"

#include <stdbool.h>

struct lw_barrier_log {
    struct lw_barrier_record *record;
    struct lw_barrier_state state; /* The next to commit. */
    uint64_t opened;
    bool has_closed, closed_complete;
    int64_t closed_number;   /* Of the round that was last completed or pushed out. */
    int64_t previous_end_ns; /* The last arrival of the latest complete round, */
    uint64_t given_up_since; /* and the incomplete rounds since. */
};

struct lw_barrier_report {
    enum lw_reported what;
    int id;
    int64_t round, ns;
};

/* Needs the store lock. Returns false when there is no room. */
bool lw_barrier_log_open(struct lw_barrier_log *log, const char *set, const char *name,
                         size_t participants);

void lw_barrier_log_report(struct lw_barrier_log *log, struct lw_barrier_report report);

enum lw_barrier_reset {
    LW_BARRIER_KEEP_OPEN,
    LW_BARRIER_CLEAR_OPEN,
    LW_BARRIER_REMOVE /* It is then as new, and unknown until it is next used. */
};

void lw_barrier_log_reset(struct lw_barrier_log *log, enum lw_barrier_reset how);

/* Undoes a removal's hiding of the name. */
void lw_barrier_log_revive(struct lw_barrier_log *log);

#endif
