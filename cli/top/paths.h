/* Every path that a job has shown, with what it did in the latest intervals. */
#ifndef LW_CLI_TOP_PATHS_H
#define LW_CLI_TOP_PATHS_H

#include "base/string_pool.h"
#include "profile/profile.h"

enum {
    TOP_INTERVALS = 5 /* Make up the window. */
};

/* The calls that ended in an interval, and the time that threads spent inside during it. */
struct top_work {
    double calls, total_ns, self_ns;
    double timed_calls; /* The calls that `durations` rests on. */
    bool estimated, self_estimated, histogram_lost;
    struct lw_distribution durations;
};

struct top_path {
    const char *text; /* "outer › inner", or "set: stat". */
    const char *name, *outermost;
    uint32_t depth;
    bool is_stat;
    uint32_t earlier; /* Scratch for tallies.c. */
    struct top_work intervals[TOP_INTERVALS];
};

struct top_paths {
    struct top_path *list;
    size_t count;
    struct lw_index by_name;
    struct lw_strings strings;
    double interval_ns[TOP_INTERVALS];
    size_t newest; /* An index into `interval_ns` and each path's `intervals`. */
};

/* Over the window. NaN is unknown. Times inside are in threads: 1 is one thread all the time. */
struct top_rates {
    double calls, total, self, p50_ns, p99_ns;
    bool estimated, self_estimated;
    bool lacks_p99; /* Too few calls were timed. */
};

/* Each gives an index into `list`, or LW_NO_INDEX when memory runs out. */
uint32_t top_paths_place_scope(struct top_paths *paths, uint32_t parent, const char *name);
uint32_t top_paths_place_stat(struct top_paths *paths, const char *set, const char *name);

/* Forgets the oldest interval, and starts an empty one. */
void top_paths_begin_interval(struct top_paths *paths, double length_ns);
void top_paths_forget_work(struct top_paths *paths);

double top_paths_window_ns(const struct top_paths *paths);
struct top_rates top_paths_rates(const struct top_paths *paths, uint32_t path);

void top_paths_free(struct top_paths *paths);

#endif
