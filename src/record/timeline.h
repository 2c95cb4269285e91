/* Adding events to the timeline. The thread must be busy, and have a tree. */
#ifndef LW_RECORD_TIMELINE_H
#define LW_RECORD_TIMELINE_H

#include "record/ring.h"

extern LW_HIDDEN bool lw_timeline_on;

/* Fills the next slot, which must exist. It counts only once it is committed. */
static inline void lw_timeline_write(struct lw_segment *segment, struct lw_event event)
{
    struct lw_event *slot = &segment->slots[segment->count];
    __builtin_prefetch(slot + 32, 1); /* A ring is larger than the caches. */
    LW_STORE(slot->time, event.time);
    LW_STORE(slot->length, event.length);
    LW_STORE(slot->label, event.label);
}

static inline void lw_timeline_commit(struct lw_segment *segment)
{
    LW_PUBLISH(segment->count, segment->count + 1);
}

static inline void lw_timeline_put(struct lw_segment *segment, struct lw_event event)
{
    lw_timeline_write(segment, event);
    lw_timeline_commit(segment);
}

/* These do nothing while the timeline is off. */
void lw_timeline_add_scope(struct lw_node *node, uint64_t length, uint32_t flags);
void lw_timeline_add_counter(struct lw_node *node, double value);
void lw_timeline_add_span(struct lw_node *stat, int64_t start_ns, int64_t duration_ns);

/* Adds a scope's call as a span, which unlike a scope's event need not nest. */
void lw_timeline_add_overlapping(const struct lw_node *node, uint64_t start, uint64_t length);

/* As the recorder starts, under the store lock. A forked child goes on as its parent was. */
void lw_timeline_begin_recording(void);

#endif
