#include "cli/import/slices.h"

#include "cli/import/tracers.h"
#include "cli/memory.h"

#include "base/hash.h"

/* The `kind` of an item. Device work has an lw_work_kind, and its stream as its `track`. */
enum {
    SLICE_CALL = LW_WORK_KINDS,
    SLICE_SPAN,
    SLICE_SKIPPED,
    SLICE_END,
    SLICE_KIND_MASK = 7,
    SLICE_HAS_LAUNCH = 8, /* Either of these two says what `value` is. */
    SLICE_NUMBERED = 16,
    SLICE_DELEGATED = 32,
    SLICE_UNENDED = 64,
    SLICE_GIVES_WAY = 128
};

enum {
    LEVELS_SEARCHED = 64 /* For the beginning that has an end's name. */
};

static writer_name name_of(struct slices *slices, const struct trace_event *event)
{
    const char *name = event->name_length ? event->name : "(unnamed)";
    return writer_add_name(slices->tracks->writer, name,
                           event->name_length ? event->name_length : strlen(name));
}

static enum lw_work_kind kernel_kind(struct slices *slices, writer_name name)
{
    uint32_t kind = lw_index_get(&slices->kernel_kinds, name);
    if (kind == UINT32_MAX)
        kind = memory_place(&slices->kernel_kinds, name,
                            tracer_kernel_kind(writer_name_text(slices->tracks->writer, name)));
    return kind;
}

/* All of its item but the end, and its place in the order. */
static struct sorted_item describe(struct slices *slices, struct trace_event *event, bool is_async)
{
    struct meaning meaning = tracer_interpret(event);
    struct sorted_item item = {.start = event->start_ns, .name = name_of(slices, event)};
    if (meaning.skip) {
        slices->skipped->counts[meaning.skip]++;
        item.kind = SLICE_SKIPPED;
        return item;
    }
    if (meaning.is_step_work && (!slices->has_work || item.start > slices->last_work_ns))
        slices->last_work_ns = item.start;
    slices->has_work |= meaning.is_step_work;
    unsigned kind = is_async ? SLICE_SPAN : SLICE_CALL;
    if (meaning.is_work)
        kind = meaning.work == LW_WORK_COMPUTE ? kernel_kind(slices, item.name) : meaning.work;
    item.track = SORTED_TRACK_LIMIT & (meaning.is_work ? tracks_stream(slices->tracks, event)
                                                       : tracks_thread(slices->tracks, event));
    int64_t launch = event->arguments[ARGUMENT_CORRELATION];
    kind |= trace_is_known(launch) ? SLICE_HAS_LAUNCH : meaning.is_numbered ? SLICE_NUMBERED : 0;
    item.value = trace_is_known(launch) ? (uint64_t)launch : meaning.number;
    kind |= (meaning.is_delegated ? SLICE_DELEGATED : 0) | (event->is_unended ? SLICE_UNENDED : 0);
    item.kind = (kind | (meaning.gives_way ? SLICE_GIVES_WAY : 0)) & UINT8_MAX;
    return item;
}

/* Some tracers write a call as it begins and some as it ends, which is all that tells the outer of
 * two calls with the same times. */
static void note_order(struct imported_thread *thread, const struct sorted_item *item)
{
    if (thread->latest_end > thread->latest_start && item->end > item->start)
        thread->children_first +=
            (item->start <= thread->latest_start && item->end >= thread->latest_end) -
            (item->start >= thread->latest_start && item->end <= thread->latest_end);
    thread->latest_start = item->start;
    thread->latest_end = item->end;
}

static void add_call(struct slices *slices, const struct sorted_item *item, bool is_outer)
{
    struct imported_thread *thread = &slices->tracks->threads[item->track];
    struct imported_process *process = &slices->tracks->processes[thread->process];
    struct writer_call call = {.start = item->start,
                               .end = item->end,
                               .name = item->name,
                               .number = (uint32_t)item->value,
                               .launch = item->value,
                               .is_numbered = item->kind & SLICE_NUMBERED,
                               .is_launch = item->kind & SLICE_HAS_LAUNCH,
                               .is_unended = item->kind & SLICE_UNENDED,
                               .is_delegated = item->kind & SLICE_DELEGATED,
                               .gives_way = item->kind & SLICE_GIVES_WAY,
                               .is_outer = is_outer};
    if (!is_outer)
        note_order(thread, item);
    process->has_calls = true;
    process->has_launches |= call.is_launch;
    writer_add_call(slices->tracks->writer, item->track, &call);
}

static void add_slice(struct slices *slices, const struct sorted_item *item, bool is_outer)
{
    struct writer *writer = slices->tracks->writer;
    unsigned kind = item->kind & SLICE_KIND_MASK;
    if (kind == SLICE_SKIPPED)
        return;
    if (kind < LW_WORK_KINDS && item->kind & SLICE_UNENDED) {
        slices->skipped->counts[SKIP_BAD_TIME]++;
        return;
    }
    slices->added++;
    if (kind == SLICE_CALL)
        add_call(slices, item, is_outer);
    else if (kind == SLICE_SPAN)
        writer_add_span(writer, item->track, item->name, item->start, item->end,
                        item->kind & SLICE_UNENDED);
    else
        writer_add_work(writer, item->track,
                        &(struct writer_work){item->start, item->end, item->name, kind, item->value,
                                              item->kind & SLICE_HAS_LAUNCH});
}

static void keep_edge(struct slices *slices, struct sorted_item item, uint64_t pair)
{
    item.group = pair;
    item.order = (int64_t)slices->edge_count++;
    sorter_add(&slices->edges, &item);
}

/* The latest waits until it is known whether anything ran in it. */
static void add_step(struct slices *slices, struct sorted_item step)
{
    if (slices->has_step)
        add_slice(slices, step.start < slices->last_step.start ? &step : &slices->last_step, true);
    if (!slices->has_step || step.start >= slices->last_step.start)
        slices->last_step = step;
    slices->has_step = true;
}

static void add_last_step(struct slices *slices)
{
    struct sorted_item *step = &slices->last_step;
    if (slices->has_work && slices->last_work_ns < step->start)
        step->name =
            writer_add_name(slices->tracks->writer, TRACER_EMPTY_STEP, strlen(TRACER_EMPTY_STEP));
    add_slice(slices, step, true);
}

/* Chrome leaves out the length of a call that had not ended. No end is in its group. */
void slices_add_complete(struct slices *slices, struct trace_event *event)
{
    struct sorted_item item = describe(slices, event, false);
    if (event->length_ns == TRACE_ABSENT) {
        keep_edge(slices, item, ~tracks_thread_key(event));
        return;
    }
    item.end = item.start + event->length_ns;
    if (item.kind & SLICE_NUMBERED)
        add_step(slices, item);
    else
        add_slice(slices, &item, false);
}

static uint64_t async_key(const struct trace_event *event, writer_name name)
{
    const uint64_t parts[] = {event->has_global_id ? 0 : event->pid.key, event->id_key, name};
    return lw_hash_bytes(parts, sizeof parts, lw_hash_text(event->category));
}

void slices_add_edge(struct slices *slices, struct trace_event *event, bool is_end, bool is_async)
{
    struct sorted_item item = {.start = event->start_ns, .kind = SLICE_END};
    if (is_end) {
        tracer_interpret(event); /* For the name that its beginning was given. */
        item.name = event->name_length || is_async ? name_of(slices, event) : WRITER_NONE;
    } else {
        item = describe(slices, event, is_async);
    }
    keep_edge(slices, item, is_async ? async_key(event, item.name) : tracks_thread_key(event));
}

/* The beginnings of one group that have not ended yet. */
struct open_slices {
    struct sorted_item *list;
    size_t count, room;
};

/* It ends the innermost with its name, or if it has none the innermost of all. */
static void end_slice(struct slices *slices, struct open_slices *open,
                      const struct sorted_item *end)
{
    size_t above = 0, levels = open->count < LEVELS_SEARCHED ? open->count : LEVELS_SEARCHED;
    while (above < levels && end->name != WRITER_NONE &&
           open->list[open->count - 1 - above].name != end->name)
        above++;
    if (above == levels) {
        slices->skipped->counts[SKIP_STRAY_END]++;
        return;
    }
    struct sorted_item *slice = &open->list[--open->count - above];
    slice->end = end->start;
    add_slice(slices, slice, true);
    memmove(slice, slice + 1, above * sizeof *slice);
}

static void leave_unended(struct slices *slices, struct open_slices *open, int64_t end_ns)
{
    while (open->count) {
        struct sorted_item *slice = &open->list[--open->count];
        slice->end = end_ns;
        slice->kind |= SLICE_UNENDED;
        add_slice(slices, slice, true);
    }
}

int slices_finish(struct slices *slices, int64_t end_ns)
{
    struct open_slices open = {0};
    struct sorted_item edge;
    for (sorter_rewind(&slices->edges); sorter_next(&slices->edges, &edge);) {
        if (open.count && open.list->group != edge.group)
            leave_unended(slices, &open, end_ns);
        if (edge.kind == SLICE_END) {
            end_slice(slices, &open, &edge);
            continue;
        }
        if (open.count == open.room)
            MEMORY_PUSH(open.list, open.room);
        open.list[open.count++] = edge;
    }
    leave_unended(slices, &open, end_ns);
    if (slices->has_step)
        add_last_step(slices);
    for (writer_thread i = 0; i < slices->tracks->thread_count; i++)
        if (slices->tracks->threads[i].children_first > 0)
            writer_set_children_first(slices->tracks->writer, i);
    free(open.list);
    sorter_free(&slices->edges);
    return slices->edges.error;
}

void slices_free(struct slices *slices)
{
    sorter_free(&slices->edges);
    lw_index_free(&slices->kernel_kinds);
}
