#include "stats/settling.h"

#include "stats/estimate.h"

#include <stdlib.h>

#define LEAST_FALL 0.02

/* Noise only adds time, so the lower quartile shows a trend sooner than the middle does. */
bool lw_times_have_settled(const double *times, size_t count)
{
    if (count < LW_FEWEST_TO_SETTLE)
        return false;
    size_t third = count / 3;
    double *before = lw_sorted_copy(times + count - 2 * third, third);
    double *after = lw_sorted_copy(times + count - third, third);
    bool settled = before && after &&
                   lw_sorted_quantile(before, third, 0.25) <=
                       lw_sorted_quantile(after, third, 0.5) * (1 + LEAST_FALL);
    free(before);
    free(after);
    return settled;
}
