/* This process's place in a parallel job, as the job's launcher left it in the environment. */
#ifndef LW_RECORD_JOB_H
#define LW_RECORD_JOB_H

#include "format/layout.h"

struct lw_job {
    int64_t rank;  /* -1 outside a job, and then the rest is 0. */
    uint64_t key;  /* Equal for a job's ranks. Not every launcher tells one job from the next. */
    uint32_t size; /* How many ranks there are, or 0 if that is unknown. */
    enum lw_job_launcher launcher;
};

struct lw_job lw_job_find(void);

#endif
