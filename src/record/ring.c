#include "record/ring.h"

#include "format/event.h"
#include "record/clock.h"
#include "record/shelter.h"

#include <pthread.h>

enum {
    SMALLEST_CHUNK = 4 << 10,
    /* Each thread that records holds a chunk, so a small timeline has small ones. */
    WANTED_CHUNKS = 1024,
    /* Chunks are added ahead of need: this share of those that exist, up to a number. */
    STOCK_SHARE_DIVISOR = 8,
    LARGEST_STOCK = 16,
    SMALLEST_SEGMENT_SLOTS = 4,
    HEAD_SLOTS = sizeof(struct lw_segment) / sizeof(struct lw_event),
    TICKS_BETWEEN_ANCHORS = 1 << 24
};

struct lw_segment lw_no_segment;

/* It has a lock of its own, so that threads change chunks while the file grows under the store's.
 * `bytes` and the limit change only under both. */
static struct ring {
    pthread_mutex_t mutex; /* Taken in a shelter, and after the store lock. */
    lw_ref oldest_full, newest_full;
    lw_ref spare; /* New, or left with room by exited threads. */
    uint64_t spare_count;
    uint32_t stockers; /* The threads that are adding chunks, or waiting to. */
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

static void add_spare(struct lw_chunk *chunk)
{
    chunk->next_queued = ring.spare;
    ring.spare = lw_ref_of(chunk);
    ring.spare_count++;
    LW_STORE(starved, false);
}

static struct lw_chunk *take_spare(void)
{
    ring.spare_count--;
    return dequeue(&ring.spare);
}

static uint32_t new_chunk_bytes(void)
{
    uint32_t bytes = LW_LARGEST_CHUNK;
    while (bytes > SMALLEST_CHUNK && bytes > lw_header->timeline.limit / WANTED_CHUNKS)
        bytes /= 2;
    return bytes;
}

static bool may_grow(void)
{
    return ring.bytes + new_chunk_bytes() <= lw_header->timeline.limit;
}

static uint64_t wanted_stock(void)
{
    uint64_t share = ring.bytes / new_chunk_bytes() / STOCK_SHARE_DIVISOR;
    return share < LARGEST_STOCK ? share : LARGEST_STOCK;
}

/* It needs both locks, and lets go of the ring's meanwhile. */
static bool add_chunk(void)
{
    uint32_t bytes = new_chunk_bytes();
    pthread_mutex_unlock(&ring.mutex);
    struct lw_chunk *chunk = lw_store_allocate_chunk(bytes);
    pthread_mutex_lock(&ring.mutex);
    if (!chunk)
        return false;
    struct lw_timeline *timeline = &lw_header->timeline;
    ring.bytes += bytes;
    *chunk = (struct lw_chunk){
        .next = timeline->chunks, .bytes = bytes, .room = lw_ref_of(first_segment(chunk))};
    LW_PUBLISH(timeline->chunks, lw_ref_of(chunk));
    add_spare(chunk);
    return true;
}

/* Afterwards there is a spare chunk, unless there is no room. It lets go of the ring's lock
 * meanwhile. */
static void stock_up(void)
{
    ring.stockers++;
    pthread_mutex_unlock(&ring.mutex);
    lw_store_lock();
    pthread_mutex_lock(&ring.mutex);
    /* The count is fixed first, or others could keep this thread working for them. */
    uint64_t stock = wanted_stock();
    uint64_t missing = stock > ring.spare_count ? stock - ring.spare_count : 0;
    while ((missing || !ring.spare) && may_grow() && add_chunk())
        missing -= missing > 0;
    ring.stockers--;
    lw_store_unlock();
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

static bool needs_stock(void)
{
    return may_grow() && (!ring.spare || (!ring.stockers && ring.spare_count < wanted_stock() / 2));
}

/* A growing file gets anchors anyway. */
static bool claim_anchor(void)
{
    uint64_t now = lw_ticks();
    if (ring.stockers || now - ring.anchored <= TICKS_BETWEEN_ANCHORS)
        return false;
    ring.anchored = now;
    return true;
}

static void replace_segment(void)
{
    struct lw_shelter shelter;
    lw_shelter_begin(&shelter);
    pthread_mutex_lock(&ring.mutex);
    if (lw_local.segment != &lw_no_segment)
        queue_full(lw_at(lw_local.segment->chunk));
    if (needs_stock())
        stock_up();
    struct lw_chunk *chunk = ring.spare ? take_spare() : reuse_oldest();
    LW_STORE(starved, !chunk);
    lw_local.segment = chunk ? begin_segment(chunk) : &lw_no_segment;
    bool needs_anchor = claim_anchor();
    pthread_mutex_unlock(&ring.mutex);
    if (needs_anchor) {
        lw_store_lock();
        lw_store_anchor();
        lw_store_unlock();
    }
    lw_shelter_end(&shelter);
}

struct lw_segment *lw_ring_make_room(uint32_t slots)
{
    struct lw_segment *segment = lw_local.segment;
    if (segment->capacity - segment->count >= slots)
        return segment;
    if (segment == &lw_no_segment && LW_LOAD(starved))
        return NULL;
    replace_segment();
    return lw_local.segment == &lw_no_segment ? NULL : lw_local.segment;
}

static void offer_rest(struct lw_chunk *chunk, struct lw_segment *segment)
{
    struct lw_segment *rest = (void *)&segment->slots[segment->count];
    LW_STORE(rest->serial, 0);
    LW_PUBLISH(segment->capacity, segment->count);
    chunk->room = lw_ref_of(rest);
    add_spare(chunk);
}

void lw_ring_leave(void)
{
    struct lw_segment *segment = lw_local.segment;
    if (segment == &lw_no_segment)
        return;
    lw_local.segment = &lw_no_segment;
    name_segment(segment);
    struct lw_shelter shelter;
    lw_shelter_begin(&shelter);
    pthread_mutex_lock(&ring.mutex);
    if (segment->capacity - segment->count >= HEAD_SLOTS + SMALLEST_SEGMENT_SLOTS)
        offer_rest(lw_at(segment->chunk), segment);
    else
        queue_full(lw_at(segment->chunk));
    LW_STORE(starved, false);
    pthread_mutex_unlock(&ring.mutex);
    lw_shelter_end(&shelter);
}

void lw_ring_set_limit(uint64_t bytes)
{
    pthread_mutex_lock(&ring.mutex);
    LW_STORE(lw_header->timeline.limit, bytes);
    LW_STORE(starved, false);
    pthread_mutex_unlock(&ring.mutex);
}

void lw_ring_clear(void)
{
    pthread_mutex_lock(&ring.mutex);
    ring.serial_at_clear = ring.serial;
    LW_STORE(lw_header->timeline.cleared, lw_ticks());
    LW_STORE(lw_header->timeline.lost, 0);
    LW_STORE(lw_header->timeline.lost_until, 0);
    pthread_mutex_unlock(&ring.mutex);
}

void lw_ring_forget(void)
{
    ring = (struct ring){.mutex = PTHREAD_MUTEX_INITIALIZER};
}
