/* The machine that a trial runs on, and what else it was doing. */
#ifndef LW_BENCH_SURROUNDINGS_H
#define LW_BENCH_SURROUNDINGS_H

#include "format/trial.h"
#include "os/cpu.h"

struct lw_surroundings_reading {
    int64_t at_ns, own_cpu_ns, throttled_ns;
    struct lw_os_system_cpu system;
};

struct lw_surroundings {
    bool is_recorded; /* Otherwise nothing is read. */
    struct lw_os_quota quota;
    int64_t workers_cpu_ns; /* The trial adds that of children which have not ended. */
    struct lw_surroundings_reading from;
    struct lw_trial_conditions conditions;
};

/* Records the machine as facts, once in each recording. The recorder must have started. */
void lw_surroundings_record_machine(void);

/* Records the machine, and fills in what `head` says of it. */
void lw_surroundings_open(struct lw_surroundings *surroundings, struct lw_trial_record *head);

/* The conditions cover the time from each resume to the next pause. */
void lw_surroundings_resume(struct lw_surroundings *surroundings);
void lw_surroundings_pause(struct lw_surroundings *surroundings);

#endif
