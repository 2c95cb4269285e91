#include "record/clock.h"

#include "record/settings.h"

#include <math.h>
#include <string.h>

enum {
    ANCHOR_ATTEMPTS = 8,
    /* Two anchors, each good to about 30 ns, then give the rate to 0.02%. */
    CALIBRATION_NS = 300000,
    /* A slow counter needs longer: this many ticks bound its rounding to 0.05%. */
    CALIBRATION_TICKS = 4000,
    CALIBRATION_LIMIT_NS = 5000000
};

enum lw_clock lw_clock_source;
unsigned lw_clock_tick_order;

static double ns_per_tick = 1;

/* The narrowest bracket is the one that no interrupt or cache miss fell into. */
static struct lw_anchor pair_clocks(int attempts)
{
    struct lw_anchor best = {0};
    if (lw_clock_source == LW_CLOCK_MONOTONIC) {
        best.monotonic_ns = lw_os_monotonic_ns();
        best.ticks = (uint64_t)best.monotonic_ns;
        return best;
    }
    uint64_t narrowest = UINT64_MAX;
    for (int i = 0; i < attempts; i++) {
        uint64_t before = lw_os_counter();
        int64_t now = lw_os_monotonic_ns();
        uint64_t width = lw_os_counter() - before;
        if (width <= narrowest) {
            narrowest = width;
            best = (struct lw_anchor){before + width / 2, now, 0};
        }
    }
    return best;
}

struct lw_anchor lw_clock_anchor(void)
{
    struct lw_anchor best = pair_clocks(ANCHOR_ATTEMPTS);
    int64_t wall = lw_os_wall_ns();
    best.wall_ns = wall - (lw_os_monotonic_ns() - best.monotonic_ns);
    return best;
}

struct lw_anchor lw_clock_start(void)
{
    const char *counter = lw_settings.cycle_counter ? lw_os_counter_name() : NULL;
    lw_clock_source = LW_CLOCK_MONOTONIC;
    if (counter)
        lw_clock_source = strcmp(counter, "tsc") == 0 ? LW_CLOCK_TSC : LW_CLOCK_CNTVCT;
    return lw_clock_anchor();
}

static bool far_enough(struct lw_anchor started)
{
    int64_t elapsed = lw_os_monotonic_ns() - started.monotonic_ns;
    return elapsed >= CALIBRATION_LIMIT_NS ||
           (elapsed >= CALIBRATION_NS && lw_os_counter() - started.ticks >= CALIBRATION_TICKS);
}

static double rate_between(struct lw_anchor from, struct lw_anchor to)
{
    bool has_passed = to.ticks > from.ticks && to.monotonic_ns > from.monotonic_ns;
    return has_passed
               ? (double)(to.monotonic_ns - from.monotonic_ns) / (double)(to.ticks - from.ticks)
               : 1;
}

void lw_clock_adopt(struct lw_anchor started, struct lw_anchor calibrated)
{
    ns_per_tick = rate_between(started, calibrated);
    lw_clock_tick_order = ns_per_tick > 1 ? (unsigned)ilogb(ns_per_tick) + 1 : 0;
}

struct lw_anchor lw_clock_calibrate(struct lw_anchor started)
{
    while (lw_clock_source != LW_CLOCK_MONOTONIC && !far_enough(started)) {
    }
    struct lw_anchor calibrated = lw_clock_anchor();
    lw_clock_adopt(started, calibrated);
    return calibrated;
}

static int64_t rounded(double value)
{
    return llround(fmin(fmax(value, -0x1p62), 0x1p62));
}

/* A timer and each slow path convert a duration, so this seldom makes a call. */
int64_t lw_clock_ns_in(uint64_t ticks)
{
    double ns = (double)ticks * ns_per_tick;
    return ns < 0x1p52 ? (int64_t)(ns + 0.5) : rounded(ns); /* NOLINT(*-incorrect-roundings) */
}

uint64_t lw_clock_ticks_in(double ns)
{
    return (uint64_t)rounded(ns / ns_per_tick);
}

/* Counted back from now, so that the error grows with the stamp's age and not with the run's. */
uint64_t lw_clock_ticks_at(struct lw_anchor started, int64_t monotonic_ns)
{
    struct lw_anchor now = pair_clocks(2);
    int64_t age_ns = (int64_t)((uint64_t)now.monotonic_ns - (uint64_t)monotonic_ns);
    double rate = rate_between(started, now);
    if (fabs(rate / ns_per_tick - 1) > LW_CLOCK_RATE_TOLERANCE) /* The counter has jumped. */
        rate = ns_per_tick;
    return now.ticks - (uint64_t)rounded((double)age_ns / rate);
}
