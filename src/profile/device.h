/* What ran on GPUs, in the profile model. profile.h includes this. */
#ifndef LW_PROFILE_DEVICE_H
#define LW_PROFILE_DEVICE_H

#include "format/device.h"
#include "profile/summary.h"

/* A time in which none of a device's streams ran anything. */
struct lw_idle_gap {
    int64_t start_ns; /* From the timeline's origin. */
    double length_ns;
    uint32_t scope;  /* What the host was doing: an index into `scopes`, or LW_NO_INDEX. */
    double scope_ns; /* How much of the gap it spent there. NaN if a saved report hid the scope. */
    bool was_queued; /* The work that ended it waited through nine tenths of it or more. */
};

/* One process's use of one GPU. Each time after `window_ns` is a union over the streams. */
struct lw_device {
    uint32_t process; /* An index into `processes`. */
    int32_t index;    /* As that process numbers its GPUs. */
    const char *name; /* Empty if unknown. */
    uint32_t streams;
    double window_ns; /* From the process's first event to its last. */
    double busy_ns, compute_ns, communication_ns;
    double copy_ns;                          /* With fills. */
    double hidden_ns;                        /* Communication while compute ran too. */
    struct lw_idle_gap gaps[LW_DEVICE_GAPS]; /* Longest first. */
    size_t gap_count;
};

/* The runs of one kernel, copy or fill, on every device. */
struct lw_device_work {
    const char *name; /* It may be several kilobytes long. */
    enum lw_work_kind kind;
    struct lw_summary time;
};

static inline bool lw_work_is_kernel(const struct lw_device_work *work)
{
    return work->kind == LW_WORK_COMPUTE || work->kind == LW_WORK_COMMUNICATION;
}

#endif
