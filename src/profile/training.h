/* The steps of a training or inference loop. profile.h includes this. */
#ifndef LW_PROFILE_TRAINING_H
#define LW_PROFILE_TRAINING_H

#include "stats/step_parts.h"

#include <stdbool.h>
#include <stdint.h>

/* Of one loop, or of the same loop in each rank of a job. With no steps, the rest means nothing.
 * The *steady* steps are all but the first and the stalls. */
struct lw_training {
    uint64_t steps; /* Of the rank that has the most. */
    enum lw_step_end ends_with;
    double first_ns;              /* The longest of the ranks'. */
    double p50_ns;                /* Of the later steps. */
    double mean_ns;               /* Of the steady steps, */
    double shares[LW_STEP_PARTS]; /* and of their time. */
    uint64_t stalls;              /* Rare steps that took many times the median. */
    double stall_ns;
    enum lw_step_part stall_part; /* Which took the most of them. */
    uint64_t evaluations;         /* Passes of the model between steps. */
    double evaluation_ns;
    int64_t evaluation_rank; /* The only one of several that evaluated, or -1. */
    int64_t unhindered_rank; /* One that waited for far less of its time than any other, or -1. */
    double rss_growth;       /* For each step, in the later half of the run. */
    bool memory_grows;       /* That is steady, and too much to be noise. */
};

/* As reports and JSON name them. */
extern const char *const lw_step_part_names[LW_STEP_PARTS];
extern const char *const lw_step_end_names[LW_STEP_ENDS];

#endif
