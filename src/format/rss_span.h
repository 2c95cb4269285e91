/* The rules for a stretch's memory figures, which the harness and the reader share. */
#ifndef LW_FORMAT_RSS_SPAN_H
#define LW_FORMAT_RSS_SPAN_H

#include "format/layout.h"

#include <lapwing/phase.h>

#define LW_RSS_SPAN_UNKNOWN ((struct lw_rss_span){-1, -1, -1, -1})

/* Adds a later stretch. */
static inline void lw_rss_span_extend(struct lw_rss_span *span, const struct lw_rss_span *later)
{
    if (span->start < 0)
        span->start = later->start;
    if (later->end >= 0)
        span->end = later->end;
    if (later->peak_seen > span->peak_seen)
        span->peak_seen = later->peak_seen;
    if (later->peak_bound > span->peak_bound)
        span->peak_bound = later->peak_bound;
}

static inline lapwing_peak_method lw_rss_span_method(const struct lw_rss_span *span, bool polled)
{
    if (span->peak_seen < 0)
        return LAPWING_PEAK_UNKNOWN;
    if (span->peak_seen >= span->peak_bound)
        return LAPWING_PEAK_EXACT;
    return polled ? LAPWING_PEAK_SAMPLED : LAPWING_PEAK_UNKNOWN;
}

#endif
