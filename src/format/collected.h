/* What a benchmark's commands recorded in their runs. These records follow that of their trial. */
#ifndef LW_FORMAT_COLLECTED_H
#define LW_FORMAT_COLLECTED_H

#include "format/layout.h"

enum {
    LW_MOST_COLLECTED_ROWS = 1 << 15
};

#define LW_NO_ROW UINT32_MAX
/* As an entry's row: its `total` and `self` are the warm-up's part of the entry before it. */
#define LW_WARMUP_PART (UINT32_MAX - 1)

/* Comes before the others. */
struct lw_collection_record {
    uint64_t full_from; /* A run of this round found no room, so it counts for none; or all ones. */
    uint64_t reserved[3];
    struct lw_run_faults {
        uint32_t unclean, abrupt;
    } faults[]; /* For each candidate, its counts of such runs. */
};

/* One for each candidate follows `faults`. It is of the processes under the command. */
struct lw_worker_endings {
    uint64_t statuses[4]; /* A bit for each that they gave to exit. */
    uint64_t lack_calls;  /* 1 if an abrupt run made fewer calls than the others always did. */
};

/* Rows are numbered from 0, in the order of their records. A name and a set's name follow, each
 * with a closing NUL. */
struct lw_collected_row_record {
    uint32_t kind;   /* A scope, a phase, a stat of durations, one of values, or a counter. */
    uint32_t parent; /* An earlier scope's row, or LW_NO_ROW. */
    char names[];
};

/* One row in one run. NaN is unknown. */
struct lw_collected_entry {
    uint32_t row, warm_count;
    double count, total;
    union {
        struct {
            double self, first_count, first_total, first_self, p99;
        } calls;
        struct {
            double runs, p50_ns, cpu_ns, peak_rss, peak_gpu;
        } phase;
    };
};

/* A timed run. A scope's entry comes after its parent's. */
struct lw_collected_run_record {
    uint32_t candidate, round;
    int64_t started_wall_ns;
    struct lw_collected_entry entries[];
};

static_assert(sizeof(struct lw_collection_record) == 32, "layout");
static_assert(sizeof(struct lw_worker_endings) == 40, "layout");
static_assert(sizeof(struct lw_collected_row_record) == 8, "layout");
static_assert(sizeof(struct lw_collected_entry) == 64, "layout");
static_assert(sizeof(struct lw_collected_run_record) == 16, "layout");

#endif
