#include "stats/trend.h"

#include <math.h>
#include <stdlib.h>

static int compare_slopes(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

struct lw_trend lw_trend_of(const double *x, const double *y, size_t count)
{
    double slopes[LW_TREND_MOST_POINTS * (LW_TREND_MOST_POINTS - 1) / 2];
    size_t pairs = 0, rising = 0;
    for (size_t later = 1; later < count && later < LW_TREND_MOST_POINTS; later++) {
        for (size_t earlier = 0; earlier < later; earlier++) {
            if (x[later] <= x[earlier])
                continue;
            slopes[pairs] = (y[later] - y[earlier]) / (x[later] - x[earlier]);
            rising += slopes[pairs++] > 0;
        }
    }
    if (!pairs)
        return (struct lw_trend){NAN, NAN};
    qsort(slopes, pairs, sizeof *slopes, compare_slopes);
    return (struct lw_trend){(slopes[(pairs - 1) / 2] + slopes[pairs / 2]) / 2,
                             (double)rising / (double)pairs};
}
