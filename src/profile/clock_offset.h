/* How far a process's wall clock is ahead of the recording's time axis. */
#ifndef LW_PROFILE_CLOCK_OFFSET_H
#define LW_PROFILE_CLOCK_OFFSET_H

#include <stdbool.h>
#include <stdint.h>

/* It is `ns` until `from_wall_ns` on that clock, and then changes steadily by `drift_ns` over
 * `span_ns`. A zeroed one leaves times alone. */
struct lw_clock_offset {
    bool is_estimated;
    int64_t ns, from_wall_ns;
    double drift_ns, span_ns;
};

static inline int64_t lw_clock_offset_at(const struct lw_clock_offset *offset, int64_t wall_ns)
{
    double since = (double)(int64_t)((uint64_t)wall_ns - (uint64_t)offset->from_wall_ns);
    if (offset->span_ns <= 0 || since <= 0)
        return offset->ns;
    double share = since < offset->span_ns ? since / offset->span_ns : 1;
    return offset->ns + (int64_t)(offset->drift_ns * share);
}

/* Moves a time that counts from `origin_wall_ns` on the process's clock to the axis. */
static inline int64_t lw_clock_offset_remove(const struct lw_clock_offset *offset, int64_t ns,
                                             int64_t origin_wall_ns)
{
    int64_t wall_ns = (int64_t)((uint64_t)ns + (uint64_t)origin_wall_ns);
    return (int64_t)((uint64_t)ns - (uint64_t)lw_clock_offset_at(offset, wall_ns));
}

#endif
