#include "record/store.h"

#include "os/each_tick.h"
#include "record/clock.h"
#include "record/peak.h"
#include "record/settings.h"
#include "record/shelter.h"

#include <pthread.h>
#include <string.h>

enum {
    GROWTH_UNIT = 64 << 10, /* A multiple of every page size. */
    LARGEST_GROWTH = 1 << 20,
    RETRY_NS = 100000000,
    GAP_BYTES = 4096,
    /* Gaps may take from 1/1024 of the limit, for the smallest extent, to 1/64. */
    LARGEST_GAP_SHARE_ORDER = 16,
    WHOLE_SHARE_ORDER = 22
};

struct lw_header *lw_header;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct lw_shelter holder_shelter;

static struct {
    struct lw_os_mapping mapping;
    size_t used_by_timeline, charged, gap_bytes;
    const struct lw_thread_place *last_taker; /* Of a new extent. */
    bool was_missed;
    struct lw_free_room *room, own_room;
} store;
static bool full;
/* When a refused growth may be tried again, or 0. Space and descriptors can come back. */
static int64_t retry_ns;
/* Counted while there was no header yet, as when a signal interrupts the start. */
static uint64_t early_incidents[LW_INCIDENT_KINDS];

LW_EACH_TICK void lw_store_lock(void)
{
    struct lw_shelter shelter;
    lw_shelter_begin(&shelter);
    pthread_mutex_lock(&mutex);
    holder_shelter = shelter;
}

LW_EACH_TICK void lw_store_unlock(void)
{
    struct lw_shelter shelter = holder_shelter;
    pthread_mutex_unlock(&mutex);
    lw_shelter_end(&shelter);
}

void lw_store_unlock_in_child(void)
{
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void lw_store_count(enum lw_incident incident)
{
    lw_check_fork();
    struct lw_header *header = LW_ACQUIRE(lw_header);
    uint64_t *counts = header ? header->incidents : early_incidents;
    __atomic_fetch_add(&counts[incident], 1, __ATOMIC_RELAXED);
}

static bool may_retry(void)
{
    int64_t from_ns = LW_LOAD(retry_ns);
    return from_ns && lw_os_monotonic_ns() >= from_ns;
}

bool lw_store_is_full(void)
{
    return LW_LOAD(full) && !may_retry();
}

void lw_store_advance_epoch(void)
{
    LW_PUBLISH(lw_header->epoch, lw_header->epoch + 1);
    LW_IN_ORDER();
}

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

/* Pages are made resident as they are added, so the block's size is its share of the RSS. */
static int resize(size_t size)
{
    size_t before = store.mapping.size;
    if (before)
        lw_peak_check();
    int error = lw_os_mapping_grow(&store.mapping, size);
    if (!error)
        lw_peak_count_own((int64_t)(size - before));
    return error;
}

static bool grow_to_hold(size_t needed)
{
    size_t limit = lw_settings.memory_limit + lw_header->timeline.limit;
    limit = round_up(limit > needed ? limit : needed, GROWTH_UNIT);
    if (limit > store.mapping.limit)
        limit = store.mapping.limit / GROWTH_UNIT * GROWTH_UNIT;
    if (needed > limit || (retry_ns && !may_retry()))
        return false;
    size_t step = store.mapping.size / 8 < LARGEST_GROWTH ? store.mapping.size / 8 : LARGEST_GROWTH;
    size_t size = round_up(needed + step, GROWTH_UNIT);
    int error = resize(size < limit ? size : limit);
    LW_STORE(retry_ns, error ? lw_os_monotonic_ns() + RETRY_NS : 0);
    if (error) {
        LW_STORE(lw_header->file_error, error);
        return false;
    }
    LW_STORE(full, false);
    LW_PUBLISH(lw_header->size, store.mapping.size);
    lw_store_anchor();
    return true;
}

static size_t most_bytes(void)
{
    return lw_settings.memory_limit + lw_settings_timeline_room() + GROWTH_UNIT;
}

static void publish_header(struct lw_header *header)
{
    LW_PUBLISH(lw_header, header);
    LW_IN_ORDER();
    for (size_t i = 0; i < LW_INCIDENT_KINDS; i++)
        __atomic_fetch_add(&header->incidents[i], LW_LOAD(early_incidents[i]), __ATOMIC_RELAXED);
}

int lw_store_open(const char *folder, const char *name, uint64_t file_id)
{
    int error = lw_os_mapping_create(&store.mapping, folder, name, most_bytes());
    if (!error)
        error = resize(GROWTH_UNIT);
    if (error)
        return error;
    struct lw_header *header = (void *)store.mapping.base;
    header->file_id = file_id;
    header->size = store.mapping.size;
    store.room = &store.own_room;
    store.room->used = sizeof *header;
    publish_header(header);
    return 0;
}

int lw_store_take_over(const char *folder, const char *name,
                       bool (*accepts)(const void *head, size_t file_bytes))
{
    int error = lw_os_mapping_take_over(&store.mapping, folder, name, most_bytes(), accepts);
    if (error)
        return error;
    publish_header((void *)store.mapping.base);
    store.room = &((struct lw_shared_file *)lw_at(lw_header->shared_file))->room;
    lw_peak_count_own((int64_t)store.mapping.size);
    return 0;
}

void lw_store_move_room_to(struct lw_free_room *room)
{
    *room = *store.room;
    store.room = room;
}

void lw_store_forget(bool remove_file)
{
    lw_os_mapping_close(&store.mapping, remove_file);
    memset(&store, 0, sizeof store);
    memset(early_incidents, 0, sizeof early_incidents);
    lw_header = NULL;
    full = false;
    retry_ns = 0;
}

bool lw_store_file_has_gone(void)
{
    if (store.was_missed)
        return false;
    store.was_missed = lw_os_mapping_has_gone(&store.mapping);
    return store.was_missed;
}

void lw_store_hold_file(void)
{
    lw_os_mapping_hold_file(&store.mapping);
}

void lw_store_link_file(const char *folder)
{
    lw_os_mapping_link(&store.mapping, folder);
}

static void *take(size_t bytes)
{
    size_t end = store.room->used + round_up(bytes, LW_CACHE_LINE);
    if (end > store.mapping.size && !grow_to_hold(end))
        return NULL;
    void *place = store.mapping.base + store.room->used;
    store.room->used = end;
    return place;
}

void *lw_store_allocate(size_t bytes)
{
    size_t spent = store.room->used - store.used_by_timeline + store.charged;
    return spent + bytes <= lw_settings.memory_limit ? take(bytes) : NULL;
}

void lw_store_charge(size_t bytes)
{
    store.charged += bytes;
}

void *lw_store_allocate_chunk(size_t bytes)
{
    void *chunk = take(bytes);
    store.used_by_timeline += chunk ? bytes : 0;
    return chunk;
}

/* A processor fetches past the end of the nodes that it walks, and would take lines from the thread
 * that owns the next extent. Gaps get a share of the limit that grows with the extent, so that many
 * small threads stay small. */
static void keep_threads_apart(uint32_t order)
{
    uint32_t share_order = order < LARGEST_GAP_SHARE_ORDER ? order : LARGEST_GAP_SHARE_ORDER;
    size_t allowed = lw_settings.memory_limit >> (WHOLE_SHARE_ORDER - share_order);
    size_t gap = round_up(store.room->used, GAP_BYTES) + GAP_BYTES - store.room->used;
    if (store.last_taker && store.last_taker != &lw_local && store.gap_bytes + gap <= allowed &&
        lw_store_allocate(gap))
        store.gap_bytes += gap;
    store.last_taker = &lw_local;
}

static struct lw_extent *take_extent_of(uint32_t order)
{
    struct lw_extent *extent;
    if (store.room->extents[order]) {
        extent = lw_at(store.room->extents[order]);
        store.room->extents[order] = extent->next;
        LW_IN_ORDER();
        memset(extent, 0, (size_t)1 << order);
    } else {
        keep_threads_apart(order);
        extent = lw_store_allocate((size_t)1 << order);
    }
    if (extent)
        extent->order = order;
    return extent;
}

struct lw_extent *lw_store_take_extent(uint32_t order, uint32_t least)
{
    struct lw_extent *extent = take_extent_of(order);
    for (uint32_t other = least; !extent && other < LW_EXTENT_ORDERS; other++)
        if (other < order || store.room->extents[other])
            extent = take_extent_of(other);
    if (!extent && least == LW_SMALLEST_EXTENT_ORDER) {
        LW_STORE(full, true);
        if (may_retry()) /* It was the limit that refused, and no retry will lift that. */
            LW_STORE(retry_ns, 0);
    }
    return extent;
}

void lw_store_return_extents(lw_ref first)
{
    while (first) {
        struct lw_extent *extent = lw_at(first);
        first = extent->next;
        extent->next = store.room->extents[extent->order];
        LW_PUBLISH(store.room->extents[extent->order], lw_ref_of(extent));
        LW_STORE(full, false);
    }
}

void lw_store_anchor(void)
{
    struct lw_anchor now = lw_clock_anchor();
    uint64_t next = lw_header->anchor_sequence + 1;
    lw_copy_words(&lw_header->latest[next & 1], &now, sizeof now);
    LW_PUBLISH(lw_header->anchor_sequence, next);
}
