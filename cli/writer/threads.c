#include "cli/writer/threads.h"

#include "cli/memory.h"

struct playing_thread {
    struct nest nest;
    uint32_t root;
    int64_t delegated_until;
    bool has_calls;
    bool is_listed; /* In `delegating`. */
};

static struct playing_thread *thread_of(struct threads *threads, writer_thread handle)
{
    uint32_t at = memory_place(&threads->by_handle, handle, threads->playing_count);
    if (at == threads->playing_count)
        *MEMORY_PUSH(threads->playing, threads->playing_count) =
            (struct playing_thread){{.track = &threads->timeline->writer->threads[handle].track,
                                     .paths = &threads->paths,
                                     .gaps = &threads->devices.gaps},
                                    paths_add_root(&threads->paths, handle),
                                    INT64_MIN,
                                    false,
                                    false};
    return &threads->playing[at];
}

static bool delegates(const struct threads *threads, const struct playing_thread *thread)
{
    return threads->paths.list[thread->root].delegates;
}

static void list_if_delegating(struct threads *threads, struct playing_thread *thread)
{
    if (thread->is_listed || !delegates(threads, thread))
        return;
    *MEMORY_PUSH(threads->delegating, threads->delegating_count) =
        (uint32_t)(thread - threads->playing);
    thread->is_listed = true;
}

static const struct slice *innermost_until(const struct nest *nest, int64_t end)
{
    for (size_t depth = nest->depth; depth--;)
        if (nest->open[depth].end >= end)
            return &nest->open[depth];
    return NULL;
}

/* Null unless exactly one delegating thread has a call that holds the item. */
static const struct slice *find_waiting_call(struct threads *threads,
                                             const struct sorted_item *item)
{
    const struct slice *found = NULL;
    for (size_t i = threads->delegating_count; i--;) {
        struct playing_thread *thread = &threads->playing[threads->delegating[i]];
        const struct slice *holder = innermost_until(&thread->nest, item->end);
        if (holder && found)
            return NULL;
        found = holder ? holder : found;
        thread->is_listed = innermost_until(&thread->nest, item->start) != NULL;
        if (!thread->is_listed)
            threads->delegating[i] = threads->delegating[--threads->delegating_count];
    }
    return found;
}

/* The path that an outermost call goes under. A thread that has begun to work for another's call
 * does so until that ends. */
static uint32_t find_delegator(struct threads *threads, struct playing_thread *thread,
                               const struct sorted_item *item)
{
    bool is_delegated = item->kind & ITEM_DELEGATED || item->end <= thread->delegated_until;
    const struct slice *waiting =
        is_delegated && !delegates(threads, thread) ? find_waiting_call(threads, item) : NULL;
    if (!waiting)
        return thread->root;
    if (item->kind & ITEM_DELEGATED)
        thread->delegated_until = waiting->end;
    struct path *path = &threads->paths.list[waiting->path];
    path->is_blurred |= path->waited_until > item->start + ROUNDING_NS;
    path->waited_until = item->end > path->waited_until ? item->end : path->waited_until;
    return waiting->path;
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

/* With whole microseconds, a brief call to a GPU's runtime often falls on the edge of another. */
static bool only_touches_launch(const struct slice *slice, const struct slice *outer)
{
    return outer->is_launch && slice->start == slice->end &&
           (slice->start == outer->start || slice->start == outer->end);
}

/* Returns the path that its device work would go to. `item` is null for the rest of a call. */
static uint32_t open_call(struct threads *threads, struct playing_thread *thread,
                          struct slice slice, const struct sorted_item *item)
{
    const struct slice *outer = nest_find_parent(&thread->nest, threads->timeline, &slice);
    uint32_t parent = outer ? outer->path : thread->root;
    if (outer && only_touches_launch(&slice, outer))
        parent = threads->paths.list[parent].parent;
    if (thread->nest.depth >= MOST_LEVELS) {
        threads->too_deep++;
        return parent;
    }
    slice.path = paths_child(
        &threads->paths, threads->timeline->writer,
        (struct path_key){outer || !item ? parent : find_delegator(threads, thread, item),
                          thread->root, slice.name, LW_NODE_BLOCK});
    struct path *path = &threads->paths.list[slice.path];
    if (slice.interrupts)
        path->is_concurrent = path->is_blurred = true;
    slice.label = label_of(threads, path, &slice, (uint32_t)thread->nest.depth + 1);
    nest_open(&thread->nest, slice);
    list_if_delegating(threads, thread);
    return outer && parent != thread->root ? parent : slice.path;
}

static void open_rests(struct threads *threads, struct playing_thread *thread, int64_t start,
                       int64_t end)
{
    for (struct slice rest; nest_take_rest(&thread->nest, start, end, &rest);)
        open_call(threads, thread, rest, NULL);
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
                          .is_launch = kind == ITEM_LAUNCH,
                          .is_unended = item->kind & ITEM_UNENDED,
                          .gives_way = item->kind & ITEM_GIVES_WAY};
    if (!thread->has_calls && kind != ITEM_LAUNCH) {
        thread->has_calls = true;
        threads->paths.list[thread->root].delegates =
            !(item->kind & ITEM_DELEGATED) &&
            writer_thread_delegates(threads->timeline->writer, item->track);
    }
    uint32_t launcher = open_call(threads, thread, slice, item);
    if (kind == ITEM_LAUNCH)
        devices_claim(&threads->devices, item->value, &threads->paths.list[launcher], item->end);
}

/* A span or a counter's value, each of which has a node under the root. */
static void play_value(struct threads *threads, struct playing_thread *thread,
                       const struct sorted_item *item, enum lw_node_kind kind, uint64_t value)
{
    struct timeline *timeline = threads->timeline;
    uint32_t at = paths_child(&threads->paths, timeline->writer,
                              (struct path_key){thread->root, thread->root, item->name, kind});
    path_add(&threads->paths.list[at], item->start, value, item->kind & ITEM_UNENDED);
    if (!(item->kind & ITEM_UNENDED))
        track_add_with_extra(thread->nest.track, timeline->file,
                             timeline_label(timeline, item->name, kind, 0), item->start, value, 0);
}

static void play_moment(struct threads *threads, struct playing_thread *thread,
                        const struct sorted_item *item)
{
    struct timeline *timeline = threads->timeline;
    /* It cuts no slice short, but ends those that are over. */
    nest_find_parent(&thread->nest, timeline,
                     &(struct slice){.start = item->start, .end = item->start});
    if (item->kind == ITEM_COUNTER)
        play_value(threads, thread, item, LW_NODE_COUNTER, item->value);
    else
        track_add_slice(
            thread->nest.track, timeline->file,
            timeline_label(timeline, item->name, LW_NODE_INSTANT, (uint32_t)thread->nest.depth + 1),
            item->start, item->start);
}

static void play(struct threads *threads, const struct sorted_item *item)
{
    struct playing_thread *thread = thread_of(threads, item->track);
    unsigned kind = item->kind & ITEM_KIND_MASK;
    open_rests(threads, thread, item->start, item->end);
    if (kind <= ITEM_LAUNCH)
        play_call(threads, thread, item);
    else if (kind == ITEM_SPAN)
        play_value(threads, thread, item, LW_NODE_DURATIONS, (uint64_t)(item->end - item->start));
    else
        play_moment(threads, thread, item);
}

static void play_held(struct threads *threads)
{
    while (threads->held_count)
        play(threads, &threads->held[--threads->held_count]);
}

void threads_play(struct threads *threads, const struct sorted_item *item)
{
    if (threads->held_count == MOST_HELD ||
        (threads->held_count &&
         (threads->held->start != item->start || threads->held->end != item->end)))
        play_held(threads);
    if ((item->kind & ITEM_KIND_MASK) <= ITEM_LAUNCH && item->order > 0 &&
        item->end > item->start &&
        threads->timeline->writer->threads[item->track].has_children_first)
        threads->held[threads->held_count++] = *item;
    else
        play(threads, item);
}

void threads_end(struct threads *threads)
{
    play_held(threads);
    for (size_t i = 0; i < threads->playing_count; i++) {
        open_rests(threads, &threads->playing[i], INT64_MAX, INT64_MAX);
        threads->overlaps += threads->playing[i].nest.overlaps;
        nest_close(&threads->playing[i].nest, threads->timeline);
    }
    free(threads->playing);
    free(threads->delegating);
    lw_index_free(&threads->by_handle);
}
