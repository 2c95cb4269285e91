/* Turns one thread's events, newest first, into the moments that timeline.h promises. */
#ifndef LW_PROFILE_TIMELINE_NEST_H
#define LW_PROFILE_TIMELINE_NEST_H

#include "profile/timeline/timeline.h"

struct lw_nest {
    const struct lw_timeline_sink *sink;
    struct lw_window window;
    bool parents_first;
    struct lw_timeline_outcome *outcome;
    int64_t reached; /* Nothing later than this is still to come. */
    /* The slices around `reached`, whose beginnings are still to be sent. */
    struct lw_nest_level {
        struct lw_moment slice;
        int64_t start; /* Before clipping. */
        uint32_t recorded_depth;
        bool shown;
    } levels[LW_TIMELINE_DEPTH];
    size_t depth;
    struct lw_moment *tied; /* Those of one moment, last first. */
    size_t tied_count;
};

/* Give it `sink`, `window` and `outcome` first. Returns false when memory runs out. */
bool lw_nest_init(struct lw_nest *nest);
void lw_nest_free(struct lw_nest *nest);

/* Takes a slice (as a BEGIN), an instant or a value, with `start` and `end` set.
 * `recorded_depth` settles whether one of no length was inside the slice that began with it. */
void lw_nest_add(struct lw_nest *nest, const struct lw_moment *event, uint32_t recorded_depth);

/* Sends what is left, and makes ready for another thread. */
void lw_nest_finish(struct lw_nest *nest);

/* Cuts a moment's slice to the window. False if none of it is inside. */
static inline bool lw_window_clip(struct lw_window window, struct lw_moment *moment)
{
    if (moment->start >= window.to_ns ||
        (moment->start < window.from_ns && moment->end <= window.from_ns))
        return false;
    moment->clipped = moment->start < window.from_ns || moment->end > window.to_ns;
    if (moment->start < window.from_ns)
        moment->start = window.from_ns;
    if (moment->end > window.to_ns)
        moment->end = window.to_ns;
    return true;
}

#endif
