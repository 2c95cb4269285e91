/* The LAPWING_* environment variables. */
#ifndef LW_RECORD_SETTINGS_H
#define LW_RECORD_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

struct lw_settings {
    const char *output;
    uint64_t enable, reset_peak, cycle_counter, memory_limit, max_depth, keep_threads, max_laps;
    uint64_t max_names, timeline;
    uint64_t watched; /* A launcher polls this process's memory. */
};

#define LW_TIMELINE_LEAST (64ULL << 10)
#define LW_TIMELINE_DEFAULT (64ULL << 20)
#define LW_TIMELINE_MOST                                                     \
    (7ULL << 30) /* With the memory limit, what a node's distances can span. \
                  */

/* Valid once the recorder has been asked to start. */
extern struct lw_settings lw_settings;

/* A bad value leaves the default in place. A relative LAPWING_OUTPUT starts from the working folder
 * in which this first saw it, so that a later chdir moves neither the recording nor a child's. */
void lw_settings_read(void);

/* The largest timeline that this process can start. */
uint64_t lw_settings_timeline_room(void);

/* Calls `complain` with a sentence for each bad value. */
void lw_settings_check(void (*complain)(const char *message));

#endif
