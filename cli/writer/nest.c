#include "cli/writer/nest.h"

#include "cli/memory.h"

lw_ref timeline_label(struct timeline *timeline, writer_name name, enum lw_node_kind kind,
                      uint32_t depth)
{
    uint64_t key = (uint64_t)depth << 36 | (uint64_t)kind << 32 | name;
    lw_ref label = lw_index_get(&timeline->labels, key);
    if (label != UINT32_MAX)
        return label;
    label = file_add_label(timeline->file, writer_name_text(timeline->writer, name), kind, depth);
    return memory_place(&timeline->labels, key, label);
}

static void suspend(struct nest *nest, const struct slice *slice)
{
    if (nest->suspended_count && nest->suspended->end != slice->end)
        nest->suspended_count = 0;
    *MEMORY_PUSH(nest->suspended, nest->suspended_count) = *slice;
}

/* The next slice begins `shared_ns` before its end. A track can show only slices that nest, so one
 * that does not becomes a span beside it. */
static void end_innermost(struct nest *nest, struct timeline *timeline, int64_t shared_ns)
{
    const struct slice *slice = &nest->open[--nest->depth];
    if (slice->beyond && shared_ns <= ROUNDING_NS)
        suspend(nest, slice);
    if (nest->paths)
        gap_watch_call(nest->gaps, slice->path, slice->start, slice->end);
    if (slice->is_resumed)
        return;
    uint64_t length = (uint64_t)(slice->end + slice->beyond - slice->start);
    bool overlaps = shared_ns > ROUNDING_NS || slice->beyond;
    nest->overlaps += overlaps;
    if (nest->paths) {
        struct path *path = &nest->paths->list[slice->path];
        path_add(path, slice->start, length, slice->is_unended);
        path->is_concurrent |= overlaps || shared_ns > 0;
        if (overlaps)
            path->is_blurred = nest->paths->list[path->parent].is_blurred = true;
    }
    lw_ref label = slice->label | (slice->is_unended ? LW_EVENT_UNENDED : 0);
    if (overlaps)
        track_add_with_extra(nest->track, timeline->file,
                             timeline_label(timeline, slice->name, LW_NODE_DURATIONS, 0),
                             slice->start, length, 0);
    else if (slice->is_numbered)
        track_add_with_extra(nest->track, timeline->file, label, slice->start, length,
                             slice->number);
    else
        track_add_slice(nest->track, timeline->file, label, slice->start, slice->end);
}

/* A slice of no length may lie on its parent's end, unless that has no length either. */
static bool holds(const struct slice *outer, const struct slice *inner)
{
    if (inner->end <= outer->end)
        return inner->start < outer->end || outer->start < outer->end;
    int64_t beyond = inner->end - outer->end, shared = outer->end - inner->start;
    if (inner->is_unended && shared > ROUNDING_NS)
        return true;
    return shared > 0 && ((beyond <= ROUNDING_NS && beyond < shared) || inner->gives_way);
}

/* A step holds what begins in it, and so does a call that outlasts both. */
static bool holds_until_step_ends(const struct slice *outer, const struct slice *inner)
{
    return !inner->is_numbered && outer->end - inner->start > ROUNDING_NS &&
           (outer->is_numbered || inner->end <= outer->end + outer->beyond);
}

static bool comes_before(const struct slice *slice, int64_t start, int64_t end)
{
    return slice->start != start ? slice->start < start : slice->end >= end;
}

/* One that gives way keeps what it loses for later, unless that is only rounding. */
static void end_by(struct nest *nest, struct slice *slice, int64_t time)
{
    if (slice->end <= time)
        return;
    struct slice rest = *slice;
    rest.start = slice->end = time;
    if (!slice->gives_way || rest.end - rest.start <= ROUNDING_NS)
        return;
    slice->is_unended = false;
    struct slice *place = MEMORY_PUSH(nest->rests, nest->rest_count);
    for (; place > nest->rests && comes_before(place - 1, rest.start, rest.end); place--)
        *place = place[-1];
    *place = rest;
}

bool nest_take_rest(struct nest *nest, int64_t start, int64_t end, struct slice *rest)
{
    if (!nest->rest_count || !comes_before(&nest->rests[nest->rest_count - 1], start, end))
        return false;
    *rest = nest->rests[--nest->rest_count];
    return true;
}

const struct slice *nest_find_parent(struct nest *nest, struct timeline *timeline,
                                     struct slice *slice)
{
    while (nest->depth) {
        struct slice *outer = &nest->open[nest->depth - 1];
        if (holds(outer, slice)) {
            end_by(nest, slice, outer->end);
            return outer;
        }
        if (holds_until_step_ends(outer, slice)) {
            slice->beyond = slice->end - outer->end;
            slice->end = outer->end;
            return outer;
        }
        if (outer->gives_way || outer->is_unended)
            end_by(nest, outer, slice->start);
        slice->interrupts |= outer->end - slice->start > ROUNDING_NS;
        end_innermost(nest, timeline, outer->end - slice->start);
    }
    return NULL;
}

static void push(struct nest *nest, struct slice slice)
{
    if (nest->depth == nest->room)
        MEMORY_PUSH(nest->open, nest->room);
    nest->open[nest->depth++] = slice;
}

void nest_open(struct nest *nest, struct slice slice)
{
    push(nest, slice);
    for (; nest->suspended_count; nest->suspended_count--) {
        const struct slice *outer = &nest->open[nest->depth - 1];
        struct slice next = nest->suspended[nest->suspended_count - 1];
        int64_t end = next.end + next.beyond;
        if (nest->paths->list[next.path].parent != outer->path || end <= outer->start)
            return;
        next.start = outer->start;
        next.end = end < outer->end ? end : outer->end;
        next.beyond = end - next.end;
        next.is_resumed = true;
        push(nest, next);
    }
}

void nest_close(struct nest *nest, struct timeline *timeline)
{
    while (nest->depth)
        end_innermost(nest, timeline, 0);
    free(nest->open);
    free(nest->rests);
    free(nest->suspended);
    track_close(nest->track, timeline->file);
}
