/* The recorder's clock: the cycle counter where it can be trusted, else monotonic nanoseconds. */
#ifndef LW_RECORD_CLOCK_H
#define LW_RECORD_CLOCK_H

#include "format/layout.h"
#include "os/counter.h"
#include "os/os.h"

extern enum lw_clock lw_clock_source;

static inline uint64_t lw_ticks(void)
{
    return lw_clock_source == LW_CLOCK_MONOTONIC ? (uint64_t)lw_os_monotonic_ns() : lw_os_counter();
}

/* For the end of a call that another thread may have begun. A plain reading can run ahead of the
 * load that hands the call over, and so come before its start. */
static inline uint64_t lw_ticks_in_order(void)
{
    lw_os_counter_fence();
    return lw_ticks();
}

/* Chooses the source, and takes the first anchor. */
struct lw_anchor lw_clock_start(void);

/* Takes an anchor far enough from `started` to give the rate to 0.1%. It spins for whatever is
 * left of a few hundred microseconds, so do other start-up work first. */
struct lw_anchor lw_clock_calibrate(struct lw_anchor started);

/* Takes the rate that an earlier process found. */
void lw_clock_adopt(struct lw_anchor started, struct lw_anchor calibrated);

struct lw_anchor lw_clock_anchor(void);

/* These need a calibrated clock. */
int64_t lw_clock_ns_in(uint64_t ticks);
uint64_t lw_clock_ticks_in(double ns);
uint64_t lw_clock_ticks_at(struct lw_anchor started, int64_t monotonic_ns);

extern unsigned lw_clock_tick_order; /* A tick lasts at most 2 to this power nanoseconds. */

/* Quicker than a conversion, which has to settle what this leaves in doubt. */
static inline bool lw_clock_is_surely_within(uint64_t ticks, int64_t ns)
{
    return ticks <= (uint64_t)ns >> lw_clock_tick_order;
}

#endif
