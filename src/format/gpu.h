/* The payload of a GPU's record: what one process's pollers saw of one card. */
#ifndef LW_FORMAT_GPU_H
#define LW_FORMAT_GPU_H

#include <assert.h>
#include <stdint.h>

enum lw_gpu_figure {
    LW_GPU_MEMORY,
    LW_GPU_PROCESS_MEMORY,
    LW_GPU_UTILIZATION,
    LW_GPU_MEMORY_UTILIZATION,
    LW_GPU_POWER,
    LW_GPU_TOTAL_MEMORY,
    LW_GPU_RESERVED_MEMORY,
    LW_GPU_ENERGY, /* Its readings are the joules since the one before. */
    LW_GPU_FIGURES
};

enum {
    LW_GPU_TEXT_BYTES = 96,
    LW_GPU_REASON_BYTES = 128
};

struct lw_gpu_sum {
    uint64_t readings;
    double peak;
    double sum;        /* Of each reading times the nanoseconds it stands for. Energy: of joules. */
    double covered_ns; /* By the readings. */
};

struct lw_gpu_totals {
    int64_t first_wall_ns, last_wall_ns; /* Of readings. 0 before the first. */
    int64_t watched_ns;                  /* Less the time when no poller ran. */
    uint32_t reasons;                    /* A bit for each of `unknown` that has been written. */
    uint32_t outdated; /* A bit for each figure whose last value is no longer being renewed. */
    struct lw_gpu_sum figures[LW_GPU_FIGURES];
};

struct lw_gpu_record {
    uint64_t sequence; /* The current totals are at its parity. */
    struct lw_gpu_totals totals[2];
    int32_t index, instance; /* In nvidia-smi. `instance` is -1 for a whole card. */
    char uuid[LW_GPU_TEXT_BYTES], name[LW_GPU_TEXT_BYTES];
    char unknown[LW_GPU_FIGURES][LW_GPU_REASON_BYTES]; /* Why each first could not be read. */
};

static_assert(sizeof(struct lw_gpu_totals) == 288, "layout");
static_assert(sizeof(struct lw_gpu_record) == 1808, "layout");

#endif
