/* Whether a warm-up's times have stopped falling. */
#ifndef LW_STATS_SETTLING_H
#define LW_STATS_SETTLING_H

#include <stdbool.h>
#include <stddef.h>

enum {
    LW_FEWEST_TO_SETTLE = 4
};

/* True unless the last third of the times is clearly below the third before it.
 * With fewer than LW_FEWEST_TO_SETTLE, or when memory runs out, it is false. */
bool lw_times_have_settled(const double *times, size_t count);

#endif
