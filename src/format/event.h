/* The rules for reading a timeline event, which the ring and the reader share. */
#ifndef LW_FORMAT_EVENT_H
#define LW_FORMAT_EVENT_H

#include "format/layout.h"

#include <stdbool.h>
#include <stddef.h>

static inline lw_ref lw_event_label(const struct lw_event *event)
{
    return event->label & ~(lw_ref)LW_EVENT_FLAGS;
}

/* The extra of the event at `index`, or null. */
static inline const struct lw_event *lw_event_extra(const struct lw_event *slots, uint32_t index)
{
    return index && !slots[index - 1].label ? &slots[index - 1] : NULL;
}

/* In nanoseconds for a span, and otherwise in ticks. `kind` is its label's. */
static inline uint64_t lw_event_length(const struct lw_event *event, const struct lw_event *extra,
                                       uint32_t kind)
{
    return extra && kind != LW_NODE_COUNTER ? extra->time : event->length;
}

static inline bool lw_event_ended_before(const struct lw_event *event, const struct lw_event *extra,
                                         uint32_t kind, uint64_t ticks, double ns_per_tick)
{
    double until = (double)(int64_t)(ticks - event->time);
    return (double)lw_event_length(event, extra, kind) <
           (kind == LW_NODE_DURATIONS ? until * ns_per_tick : until);
}

#endif
