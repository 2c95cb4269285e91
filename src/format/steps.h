/* The steps of one loop, as the PyTorch adapter finds them. The record does not grow. */
#ifndef LW_FORMAT_STEPS_H
#define LW_FORMAT_STEPS_H

#include "format/layout.h"
#include "stats/histogram.h"
#include "stats/step_parts.h"

enum {
    LW_STEP_PAGES =
        40, /* Of the histogram. The last takes every step of about five hours or more. */
    LW_STEP_MEMORY_POINTS = 64
};

/* The process's memory as a step ended, in bytes. */
struct lw_step_memory {
    uint64_t step;
    int64_t resident;  /* Without Lapwing's own pages. */
    int64_t anonymous; /* With shared memory, and without mapped files. */
};

struct lw_steps_record {
    uint64_t ends_with; /* An lw_step_end. */
    uint64_t steps;     /* It rises after the rest has changed. */
    int64_t first_ns;
    int64_t min_ns, max_ns; /* These, the buckets and the parts leave out the first step. */
    uint64_t evaluations;   /* Passes of the model between steps, and in none of them. */
    int64_t evaluation_ns;
    uint64_t memory_count;
    struct lw_step_memory memory[LW_STEP_MEMORY_POINTS]; /* Evenly spaced, oldest first. */
    int64_t parts_ns[LW_STEP_PAGES][LW_STEP_PARTS];      /* Of the steps in each page. */
    uint64_t buckets[LW_STEP_PAGES][LW_PAGE_BUCKETS];
};

static_assert(sizeof(struct lw_steps_record) == 13760, "layout");

#endif
