#include "record/ring.h"

#include "format/event.h"
#include "record/clock.h"

#include <string.h>

enum {
    SMALLEST_CHUNK = 4 << 10,
    /* Each thread that records holds a chunk, so a small timeline has small ones. */
    WANTED_CHUNKS = 1024,
    SMALLEST_SEGMENT_SLOTS = 4,
    HEAD_SLOTS = sizeof(struct lw_segment) / sizeof(struct lw_event),
    TICKS_BETWEEN_ANCHORS = 1 << 24
};

struct lw_segment lw_no_segment;

static struct {
    lw_ref oldest_full, newest_full;
    lw_ref spare; /* Left by exited threads, with room. */
    uint64_t bytes, serial, anchored;
    uint64_t serial_at_clear; /* Later segments hold nothing that was cleared. */
} ring;
static bool starved;

void lw_ring_count_lost(uint64_t events, uint64_t until)
{
    struct lw_timeline *timeline = &lw_header->timeline;
    if (until > LW_LOAD(timeline->lost_until))
        LW_STORE(timeline->lost_until, until);
    __atomic_fetch_add(&timeline->lost, events, __ATOMIC_RELAXED);
}

static struct lw_segment *first_segment(struct lw_chunk *chunk)
{
    return (struct lw_segment *)(chunk + 1);
}

static struct lw_segment *segment_after(struct lw_segment *segment)
{
    return (struct lw_segment *)(void *)&segment->slots[segment->capacity];
}

static uint32_t slots_from(const struct lw_chunk *chunk, const struct lw_segment *segment)
{
    return (uint32_t)((size_t)((const char *)chunk + chunk->bytes - (const char *)segment) /
                      sizeof(struct lw_event));
}

static void queue_full(struct lw_chunk *chunk)
{
    chunk->left_ticks = lw_ticks();
    chunk->next_queued = 0;
    if (ring.oldest_full)
        ((struct lw_chunk *)lw_at(ring.newest_full))->next_queued = lw_ref_of(chunk);
    else
        ring.oldest_full = lw_ref_of(chunk);
    ring.newest_full = lw_ref_of(chunk);
}

static struct lw_chunk *dequeue(lw_ref *queue)
{
    struct lw_chunk *chunk = lw_at(*queue);
    *queue = chunk->next_queued;
    return chunk;
}

static struct lw_chunk *add_chunk(void)
{
    struct lw_timeline *timeline = &lw_header->timeline;
    uint32_t bytes = LW_LARGEST_CHUNK;
    while (bytes > SMALLEST_CHUNK && bytes > timeline->limit / WANTED_CHUNKS)
        bytes /= 2;
    struct lw_chunk *chunk =
        ring.bytes + bytes <= timeline->limit ? lw_store_allocate_chunk(bytes) : NULL;
    if (!chunk)
        return NULL;
    ring.bytes += bytes;
    *chunk = (struct lw_chunk){
        .next = timeline->chunks, .bytes = bytes, .room = lw_ref_of(first_segment(chunk))};
    LW_PUBLISH(timeline->chunks, lw_ref_of(chunk));
    return chunk;
}

static uint64_t count_wanted(const struct lw_segment *segment)
{
    if (segment->serial > ring.serial_at_clear)
        return segment->count - segment->extras;
    double ns_per_tick = (double)lw_clock_ns_in(UINT32_MAX) / UINT32_MAX;
    uint64_t wanted = 0;
    for (uint32_t at = 0; at < segment->count; at++) {
        const struct lw_event *event = &segment->slots[at];
        if (!event->label)
            continue;
        const struct lw_record *record = lw_at(lw_event_label(event));
        uint32_t kind = ((const struct lw_label_record *)(record + 1))->kind;
        wanted += !lw_event_ended_before(event, lw_event_extra(segment->slots, at), kind,
                                         lw_header->timeline.cleared, ns_per_tick);
    }
    return wanted;
}

/* The loss is counted first: a kill may overstate it, but not hide it. */
static struct lw_chunk *reuse_oldest(void)
{
    if (!ring.oldest_full)
        return NULL;
    struct lw_chunk *chunk = dequeue(&ring.oldest_full);
    uint64_t events = 0;
    for (struct lw_segment *segment = first_segment(chunk); slots_from(chunk, segment);
         segment = segment_after(segment))
        events += count_wanted(segment);
    if (events)
        lw_ring_count_lost(events, chunk->left_ticks);
    /* An exchange, so that no later store is seen before it. */
    __atomic_exchange_n(&first_segment(chunk)->serial, 0, __ATOMIC_ACQ_REL);
    chunk->room = lw_ref_of(first_segment(chunk));
    return chunk;
}

static void name_segment(struct lw_segment *segment)
{
    lw_copy_words(segment->thread_name, lw_local.thread->name, sizeof segment->thread_name);
}

static struct lw_segment *begin_segment(struct lw_chunk *chunk)
{
    struct lw_segment *segment = lw_at(chunk->room);
    LW_STORE(segment->count, 0);
    LW_STORE(segment->capacity, slots_from(chunk, segment) - HEAD_SLOTS);
    LW_STORE(segment->thread_id, lw_local.thread->id);
    LW_STORE(segment->extras, 0);
    LW_STORE(segment->chunk, lw_ref_of(chunk));
    name_segment(segment);
    LW_PUBLISH(segment->serial, ++ring.serial);
    return segment;
}

static struct lw_segment *replace(struct lw_segment *segment)
{
    if (segment != &lw_no_segment)
        queue_full(lw_at(segment->chunk));
    struct lw_chunk *chunk = ring.spare ? dequeue(&ring.spare) : add_chunk();
    if (!chunk)
        chunk = reuse_oldest();
    LW_STORE(starved, !chunk);
    uint64_t now = lw_ticks();
    if (now - ring.anchored > TICKS_BETWEEN_ANCHORS) {
        ring.anchored = now;
        lw_store_anchor();
    }
    return chunk ? begin_segment(chunk) : &lw_no_segment;
}

struct lw_segment *lw_ring_make_room(uint32_t slots)
{
    struct lw_segment *segment = lw_local.segment;
    if (segment->capacity - segment->count >= slots)
        return segment;
    if (segment == &lw_no_segment && LW_LOAD(starved))
        return NULL;
    lw_store_lock();
    lw_local.segment = segment = replace(segment);
    lw_store_unlock();
    return segment == &lw_no_segment ? NULL : segment;
}

static void offer_rest(struct lw_chunk *chunk, struct lw_segment *segment)
{
    struct lw_segment *rest = (void *)&segment->slots[segment->count];
    LW_STORE(rest->serial, 0);
    LW_PUBLISH(segment->capacity, segment->count);
    chunk->room = lw_ref_of(rest);
    chunk->next_queued = ring.spare;
    ring.spare = lw_ref_of(chunk);
}

void lw_ring_leave(void)
{
    struct lw_segment *segment = lw_local.segment;
    if (segment == &lw_no_segment)
        return;
    lw_local.segment = &lw_no_segment;
    name_segment(segment);
    lw_store_lock();
    if (segment->capacity - segment->count >= HEAD_SLOTS + SMALLEST_SEGMENT_SLOTS)
        offer_rest(lw_at(segment->chunk), segment);
    else
        queue_full(lw_at(segment->chunk));
    LW_STORE(starved, false);
    lw_store_unlock();
}

void lw_ring_set_limit(uint64_t bytes)
{
    LW_STORE(lw_header->timeline.limit, bytes);
    LW_STORE(starved, false);
}

void lw_ring_clear(void)
{
    ring.serial_at_clear = ring.serial;
    LW_STORE(lw_header->timeline.cleared, lw_ticks());
    LW_STORE(lw_header->timeline.lost, 0);
    LW_STORE(lw_header->timeline.lost_until, 0);
}

void lw_ring_forget(void)
{
    memset(&ring, 0, sizeof ring);
}
