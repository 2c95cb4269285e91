#include "record/clock.h"

#include "record/settings.h"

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

struct lw_anchor lw_clock_anchor(void)
{
    struct lw_anchor best = {0};
    if (lw_clock_source == LW_CLOCK_MONOTONIC) {
        best.monotonic_ns = lw_os_monotonic_ns();
        best.ticks = (uint64_t)best.monotonic_ns;
    } else {
        /* The narrowest bracket is the one that no interrupt or cache miss fell into. */
        uint64_t narrowest = UINT64_MAX;
        for (int i = 0; i < ANCHOR_ATTEMPTS; i++) {
            uint64_t before = lw_os_counter();
            int64_t now = lw_os_monotonic_ns();
            uint64_t width = lw_os_counter() - before;
            if (width <= narrowest) {
                narrowest = width;
                best = (struct lw_anchor){before + width / 2, now, 0};
            }
        }
    }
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

struct lw_anchor lw_clock_calibrate(struct lw_anchor started)
{
    while (lw_clock_source != LW_CLOCK_MONOTONIC && !far_enough(started)) {
    }
    return lw_clock_anchor();
}
