#include "profile/timeline/nest.h"

#include <stdlib.h>

enum {
    /* A clock that ticks every millisecond gives no more. Untouched pages cost nothing. */
    TIED_LIMIT = 1 << 18,
    /* Each level may yet end one slice and begin another. */
    TIED_ROOM = TIED_LIMIT + 2 * LW_TIMELINE_DEPTH + 2
};

bool lw_nest_init(struct lw_nest *nest)
{
    nest->reached = INT64_MAX;
    nest->tied = malloc(TIED_ROOM * sizeof *nest->tied);
    return nest->tied;
}

void lw_nest_free(struct lw_nest *nest)
{
    free(nest->tied);
}

static void send_tied(struct lw_nest *nest)
{
    while (nest->tied_count)
        nest->sink->moment(nest->sink->context, &nest->tied[--nest->tied_count]);
}

static void queue(struct lw_nest *nest, const struct lw_moment *event, uint8_t kind, int64_t time)
{
    if (nest->tied_count && nest->tied[0].time != time)
        send_tied(nest);
    struct lw_moment *moment = &nest->tied[nest->tied_count++];
    *moment = *event;
    moment->kind = kind;
    moment->time = time;
    if (nest->parents_first)
        send_tied(nest);
}

static void leave_level(struct lw_nest *nest)
{
    const struct lw_nest_level *level = &nest->levels[--nest->depth];
    nest->reached = level->start;
    if (level->shown && !nest->parents_first)
        queue(nest, &level->slice, LW_MOMENT_BEGIN, level->slice.start);
}

static bool encloses(const struct lw_nest_level *level, const struct lw_moment *event,
                     uint32_t recorded_depth)
{
    if (event->start != level->start)
        return event->start > level->start;
    return event->end > event->start || event->kind == LW_MOMENT_VALUE ||
           recorded_depth > level->recorded_depth;
}

static bool has_room(const struct lw_nest *nest, const struct lw_moment *event)
{
    if (nest->depth == LW_TIMELINE_DEPTH && event->kind != LW_MOMENT_VALUE)
        return false;
    return nest->tied_count < TIED_LIMIT || event->start < nest->tied[0].time;
}

void lw_nest_add(struct lw_nest *nest, const struct lw_moment *event, uint32_t recorded_depth)
{
    while (nest->depth && !encloses(&nest->levels[nest->depth - 1], event, recorded_depth))
        leave_level(nest);
    /* A signal handler or a counter that steps back can leave an event outside its place. */
    struct lw_moment placed = *event;
    nest->reached = placed.end = placed.end < nest->reached ? placed.end : nest->reached;
    int64_t start = placed.start = placed.start < placed.end ? placed.start : placed.end;
    bool shown = lw_window_clip(nest->window, &placed);
    if (!has_room(nest, &placed)) {
        nest->outcome->crowded += shown;
        return;
    }
    nest->outcome->events += shown;
    bool is_slice = placed.kind == LW_MOMENT_BEGIN;
    if (placed.kind != LW_MOMENT_VALUE)
        placed.depth = (uint8_t)nest->depth;
    if (shown)
        queue(nest, &placed, is_slice ? LW_MOMENT_END : placed.kind, placed.end);
    if (is_slice)
        nest->levels[nest->depth++] = (struct lw_nest_level){placed, start, recorded_depth, shown};
}

void lw_nest_finish(struct lw_nest *nest)
{
    while (nest->depth)
        leave_level(nest);
    send_tied(nest);
    nest->reached = INT64_MAX;
}
