#include "profile/summary.h"

#include "stats/percentile.h"

#include <math.h>

void lw_summary_init(struct lw_summary *summary)
{
    *summary = (struct lw_summary){.min = NAN, .max = NAN};
}

bool lw_summary_merge(struct lw_summary *into, const struct lw_summary *from)
{
    into->count += from->count;
    into->untimed += from->untimed;
    into->total += from->total;
    if (isinf(into->total))
        into->total = NAN;
    into->min = fmin(into->min, from->min);
    into->max = fmax(into->max, from->max);
    into->estimated |= from->estimated;
    into->histogram_lost |= from->histogram_lost;
    into->only_percentiles |= from->only_percentiles;
    return from->only_percentiles ||
           lw_distribution_merge(&into->distribution, &from->distribution);
}

double lw_summary_quantile(const struct lw_summary *summary, double fraction)
{
    double value = lw_distribution_quantile(&summary->distribution, fraction);
    if (summary->histogram_lost || isnan(value) ||
        !lw_percentile_has_enough(fraction, (double)(summary->count - summary->untimed)))
        return NAN;
    return fmin(fmax(value, summary->min), summary->max);
}

struct lw_spread lw_summary_spread(const struct lw_summary *summary)
{
    return (struct lw_spread){.count = summary->count,
                              .untimed = summary->untimed,
                              .total = summary->total,
                              .nested = summary->nested,
                              .min = summary->min,
                              .p50 = lw_summary_quantile(summary, 0.5),
                              .p90 = lw_summary_quantile(summary, 0.9),
                              .p99 = lw_summary_quantile(summary, 0.99),
                              .max = summary->max,
                              .estimated = summary->estimated};
}

double lw_spread_mean(const struct lw_spread *spread)
{
    return spread->count ? (spread->total + spread->nested) / (double)spread->count : NAN;
}
