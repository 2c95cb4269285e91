/* Polled figures over time, such as a monitor's, in a fixed share of the recording.
 * Each call takes the store lock. */
#ifndef LW_RECORD_SERIES_H
#define LW_RECORD_SERIES_H

#include "format/layout.h"

/* Writes nothing when it is zeroed, when recording is off, when there was no room, or in a child
 * forked since. */
struct lw_series_log {
    struct lw_series_record *record;
    uint32_t generation;
};

/* All uses of a name in one file share one series. It starts the recorder, so a launcher must have
 * started its own first. */
struct lw_series_log lw_series_open(const char *name, enum lw_series_unit unit);

/* `value` stands for the `covered_ns` up to a monotonic time: 0 for a first reading of a level.
 * A value that is negative or not finite is unknown, and is left out. */
void lw_series_add(struct lw_series_log series, int64_t end_ns, int64_t covered_ns, double value);

/* The same, for a poller that also knows the highest value in that time. */
void lw_series_add_point(struct lw_series_log series, struct lw_series_point point);

/* Empties every series. */
void lw_series_reset(void);

#endif
