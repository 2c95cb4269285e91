/* Takes one reading of a file from the next. Files are never merged first, so a process that
 * starts, ends or resets disturbs no other's figures. */
#ifndef LW_CLI_TOP_TALLIES_H
#define LW_CLI_TOP_TALLIES_H

#include "cli/top/paths.h"

struct top_tally {
    uint32_t path;
    struct lw_summary ended;
    double open_ns;
    double calls_per_ns, inside_per_ns; /* In the interval that this reading ended, or NaN. */
};

/* The profile's scopes, in its order, and then its stats of durations. */
struct top_tallies {
    struct top_tally *list;
    size_t count;
    double calls; /* That ended in the interval. */
};

/* Takes the distributions out of `profile`. This and the next are false when memory runs out. */
bool top_tallies_take(struct top_tallies *tallies, struct top_paths *paths,
                      struct lapwing_profile *profile);

/* Between two readings of one file. It differs from the interval if a refresh is held up. */
struct top_gap {
    double length_ns;
    double since_reset_ns; /* NaN unless the process reset anything meanwhile. */
};

/* Adds what `now` has gained to the newest interval of `paths`, at the same pace. */
bool top_tallies_add_growth(struct top_paths *paths, const struct lapwing_profile *profile,
                            struct top_tallies *now, const struct top_tallies *before,
                            struct top_gap gap);

void top_tallies_free(struct top_tallies *tallies);

#endif
