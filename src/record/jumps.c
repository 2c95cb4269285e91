#include "record/jumps.h"

#include "record/clock.h"
#include "record/store.h"

#include <math.h>

enum {
    SMALLEST_LEAP_NS = 10000000
};

/* The latest jump that was noticed. Under the store lock. */
static struct jump {
    uint64_t file_id; /* A forked child starts afresh. */
    struct lw_anchor noticed;
    double leap_ns, doubt_ns;
} jump;

/* A jump is the counter's gain on the system's clock since the one before. Its anchor tells a
 * reader not to trust the counter. */
static struct jump latest_jump(void)
{
    if (jump.file_id != lw_header->file_id)
        jump = (struct jump){.file_id = lw_header->file_id, .noticed = lw_header->started};
    struct lw_anchor now = lw_clock_anchor();
    double passed_ns = (double)(now.monotonic_ns - jump.noticed.monotonic_ns);
    double counted_ns = now.ticks >= jump.noticed.ticks
                            ? (double)lw_clock_ns_in(now.ticks - jump.noticed.ticks)
                            : -(double)lw_clock_ns_in(jump.noticed.ticks - now.ticks);
    double doubt_ns = LW_CLOCK_RATE_TOLERANCE * passed_ns;
    if (fabs(counted_ns - passed_ns) > doubt_ns + SMALLEST_LEAP_NS) {
        jump = (struct jump){jump.file_id, now, counted_ns - passed_ns, doubt_ns};
        lw_store_anchor();
    }
    return jump;
}

/* A call that spans several leaps is at least kept within the recording's life. */
static uint64_t without_leap(uint64_t start, uint64_t length)
{
    double length_ns = (double)lw_clock_ns_in(length);
    struct jump latest = latest_jump();
    if (latest.leap_ns <= 0 || (int64_t)(latest.noticed.ticks - start) < 0 ||
        length_ns < latest.leap_ns - latest.doubt_ns)
        return length;
    double rest_ns = length_ns - latest.leap_ns;
    double age_ns = (double)(lw_os_monotonic_ns() - lw_header->started.monotonic_ns);
    return rest_ns > latest.doubt_ns ? lw_clock_ticks_in(fmin(rest_ns, age_ns)) : 0;
}

static bool is_suspect(uint64_t length)
{
    return (int64_t)length < 0 ||
           (lw_clock_source != LW_CLOCK_MONOTONIC && lw_clock_ns_in(length) >= SMALLEST_LEAP_NS);
}

uint64_t lw_jumps_elapsed_under_lock(uint64_t start, uint64_t now)
{
    uint64_t length = now - start;
    if (!is_suspect(length))
        return length;
    uint64_t kept = 0;
    if ((int64_t)length < 0)
        latest_jump();
    else
        kept = without_leap(start, length);
    if (kept != length)
        lw_store_count(LW_INCIDENT_CLOCK_JUMP);
    return kept;
}

uint64_t lw_jumps_elapsed(uint64_t start, uint64_t now)
{
    if (!is_suspect(now - start))
        return now - start;
    lw_store_lock();
    uint64_t length = lw_jumps_elapsed_under_lock(start, now);
    lw_store_unlock();
    return length;
}
