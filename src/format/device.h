/* The payloads that say what ran on a process's GPUs. Times are nanoseconds, and a scope is the ref
 * of a node in the same file, or 0 for none. */
#ifndef LW_FORMAT_DEVICE_H
#define LW_FORMAT_DEVICE_H

#include "format/layout.h"

enum lw_work_kind {
    LW_WORK_COMPUTE, /* A kernel, as is the next. */
    LW_WORK_COMMUNICATION,
    LW_WORK_COPY,
    LW_WORK_FILL,
    LW_WORK_KINDS
};

enum {
    LW_DEVICE_GAPS = 10,
    LW_DEVICE_NAME_BYTES = 96
};

/* A time in which none of a device's streams ran anything. */
struct lw_gap_entry {
    uint64_t start; /* In ticks. */
    uint64_t length_ns;
    uint64_t scope_ns;   /* How much of it the host spent in */
    lw_ref scope;        /* this scope. */
    uint32_t was_queued; /* The work that ended it was launched by the end of its first tenth. */
};

/* Each time after `window_ns` is a union over the streams. */
struct lw_device_record {
    int32_t index;
    uint32_t streams;
    uint64_t window_ns; /* From its process's first event to the last. */
    uint64_t busy_ns, compute_ns, communication_ns;
    uint64_t copy_ns;   /* With fills. */
    uint64_t hidden_ns; /* Communication while compute ran too. */
    uint32_t gap_count, reserved;
    struct lw_gap_entry gaps[LW_DEVICE_GAPS]; /* Longest first. */
    char name[LW_DEVICE_NAME_BYTES];
};

/* The runs of one kernel, copy or fill, on all the process's devices. The name is not cut at
 * LW_NAME_LIMIT, and has a closing NUL. */
struct lw_device_work_record {
    struct lw_tally tally;
    uint32_t kind, reserved;
    char name[];
};

/* A launches record is a list of these: the work that a scope itself launched. */
struct lw_launches_entry {
    uint64_t count, device_ns;
    lw_ref scope;
    uint32_t reserved;
};

static_assert(sizeof(struct lw_gap_entry) == 32, "layout");
static_assert(sizeof(struct lw_device_record) == 480, "layout");
static_assert(sizeof(struct lw_device_work_record) == 112, "layout");
static_assert(sizeof(struct lw_launches_entry) == 24, "layout");

#endif
