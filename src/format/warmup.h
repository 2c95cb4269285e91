/* What a process's stats, counters and other threads' scopes gained during one warm-up. */
#ifndef LW_FORMAT_WARMUP_H
#define LW_FORMAT_WARMUP_H

#include "base/hash.h"
#include "format/layout.h"

#define LW_PATH_FACTOR 0x9e3779b97f4a7c15ULL

/* A lower number is a bucket of the histogram of durations. */
enum lw_warmup_figure {
    LW_WARMUP_OPEN = 1 << 15,  /* Plus a bucket: calls that had lasted so long when it ended. */
    LW_WARMUP_CALLS = 1 << 16, /* Those that began. */
    LW_WARMUP_TOTAL,           /* In the tally's unit, with the time of open calls. */
    LW_WARMUP_FIRSTS
};

/* Of one path, over all threads. */
struct lw_warmup_gain {
    uint64_t path;
    uint32_t figure, reserved;
    double amount;
};

struct lw_warmup_record {
    int64_t reset_wall_ns; /* The header's, when it began. Another reset voids the record. */
    struct lw_warmup_gain gains[];
};

/* The same in every thread, so it outlasts a fold. The root's is 0. */
static inline uint64_t lw_path_of(uint64_t parent_path, uint64_t key)
{
    return parent_path * LW_PATH_FACTOR + lw_hash_mix(key);
}

static_assert(sizeof(struct lw_warmup_gain) == 24, "layout");
static_assert(sizeof(struct lw_warmup_record) == 8, "layout");

#endif
