#include "cli/writer/threads.h"

#include "cli/writer/memory.h"

struct playing_thread {
    struct nest nest;
    uint32_t root;
    int64_t delegated_until;
};

static struct playing_thread *thread_of(struct threads *threads, writer_thread handle)
{
    uint32_t at = memory_place(&threads->by_handle, handle, threads->playing_count);
    if (at == threads->playing_count)
        *MEMORY_PUSH(threads->playing, threads->playing_count) = (struct playing_thread){
            {.track = &threads->timeline->writer->threads[handle].track, .paths = &threads->paths},
            paths_add_root(&threads->paths, handle),
            INT64_MIN};
    return &threads->playing[at];
}

/* The path of the main thread's call that an outermost one is made for, or WRITER_NONE. A thread
 * that has begun to work for a call does so until that ends. */
static uint32_t find_delegator(const struct threads *threads, struct playing_thread *thread,
                               const struct sorted_item *item)
{
    if (!(item->kind & ITEM_DELEGATED) && item->end > thread->delegated_until)
        return WRITER_NONE;
    uint32_t at = lw_index_get(&threads->by_handle, threads->process->main_thread);
    const struct nest *nest = at == WRITER_NONE ? NULL : &threads->playing[at].nest;
    for (size_t depth = nest ? nest->depth : 0; depth--;) {
        if (nest->open[depth].end < item->end)
            continue;
        if (item->kind & ITEM_DELEGATED)
            thread->delegated_until = nest->open[depth].end;
        return nest->open[depth].path;
    }
    return WRITER_NONE;
}

/* A path keeps its label, unless the timeline's name or depth differs from its own. */
static lw_ref label_of(struct threads *threads, struct path *path, const struct slice *slice,
                       uint32_t depth)
{
    if (slice->is_numbered || slice->name != path->name || depth != path->depth)
        return timeline_label(threads->timeline, slice->name,
                              slice->is_numbered ? LW_NODE_LAP : LW_NODE_BLOCK, depth);
    if (!path->label)
        path->label = timeline_label(threads->timeline, slice->name, LW_NODE_BLOCK, depth);
    return path->label;
}

static void play_call(struct threads *threads, struct playing_thread *thread,
                      const struct sorted_item *item)
{
    unsigned kind = item->kind & ITEM_KIND_MASK;
    struct slice slice = {.start = item->start,
                          .end = item->end,
                          .name = item->name,
                          .number = (uint32_t)item->value,
                          .is_numbered = kind == ITEM_NUMBERED_CALL,
                          .is_unended = item->kind & ITEM_UNENDED,
                          .gives_way = item->kind & ITEM_GIVES_WAY};
    const struct slice *outer = nest_find_parent(&thread->nest, threads->timeline, &slice);
    uint32_t parent = outer ? outer->path : thread->root;
    uint32_t delegator = outer ? WRITER_NONE : find_delegator(threads, thread, item);
    if (thread->nest.depth < MOST_LEVELS) {
        slice.path = paths_child(&threads->paths, threads->timeline->writer,
                                 delegator == WRITER_NONE ? parent : delegator, slice.name,
                                 LW_NODE_BLOCK, delegator != WRITER_NONE);
        struct path *path = &threads->paths.list[slice.path];
        slice.label = label_of(threads, path, &slice, (uint32_t)thread->nest.depth + 1) |
                      (slice.is_unended ? LW_EVENT_UNENDED : 0);
        gap_watch_call(&threads->devices.gaps, slice.path, slice.start, slice.end);
        nest_open(&thread->nest, slice);
    } else {
        threads->too_deep++;
    }
    if (kind == ITEM_LAUNCH)
        devices_claim(&threads->devices, item->value,
                      &threads->paths.list[outer ? parent : slice.path], item->end);
}

/* A span or a counter's value, each of which has a node under the root. */
static void play_value(struct threads *threads, struct playing_thread *thread,
                       const struct sorted_item *item, enum lw_node_kind kind, uint64_t value)
{
    struct timeline *timeline = threads->timeline;
    uint32_t at =
        paths_child(&threads->paths, timeline->writer, thread->root, item->name, kind, false);
    path_add(&threads->paths.list[at], item->start, value, item->kind & ITEM_UNENDED);
    if (!(item->kind & ITEM_UNENDED))
        track_add_with_extra(thread->nest.track, timeline->file,
                             timeline_label(timeline, item->name, kind, 0), item->start, value, 0);
}

static void play_moment(struct threads *threads, struct playing_thread *thread,
                        const struct sorted_item *item)
{
    struct timeline *timeline = threads->timeline;
    const struct slice *outer = nest_find_around(&thread->nest, timeline, item->start);
    if (item->kind == ITEM_COUNTER)
        play_value(threads, thread, item, LW_NODE_COUNTER, item->value);
    else if (item->kind == ITEM_INSTANT)
        track_add_slice(
            thread->nest.track, timeline->file,
            timeline_label(timeline, item->name, LW_NODE_INSTANT, (uint32_t)thread->nest.depth + 1),
            item->start, item->start);
    else
        frames_add(&threads->frames, timeline->writer, outer ? outer->path : WRITER_NONE, item);
}

void threads_play(struct threads *threads, const struct sorted_item *item)
{
    struct playing_thread *thread = thread_of(threads, item->track);
    unsigned kind = item->kind & ITEM_KIND_MASK;
    if (kind <= ITEM_LAUNCH)
        play_call(threads, thread, item);
    else if (kind == ITEM_SPAN)
        play_value(threads, thread, item, LW_NODE_DURATIONS, (uint64_t)(item->end - item->start));
    else
        play_moment(threads, thread, item);
}

void threads_end(struct threads *threads)
{
    for (size_t i = 0; i < threads->playing_count; i++) {
        threads->overlaps += threads->playing[i].nest.overlaps;
        nest_close(&threads->playing[i].nest, threads->timeline);
    }
    free(threads->playing);
    lw_index_free(&threads->by_handle);
}
