/* Adding values to a node's tally, in an order that a reader or a kill may interrupt anywhere. */
#ifndef LW_RECORD_TALLY_H
#define LW_RECORD_TALLY_H

#include "format/queue.h"
#include "format/tally.h"
#include "record/store.h"
#include "stats/histogram.h"

/* The `min` of an empty tally. It is above a `max` of 0 as an integer and as a real, so the first
 * value takes the slow path, which has nothing to file. */
#define LW_EMPTY_MIN lw_real_bits(1)

/* Returns false if the page does not exist, or the count needs a carry. */
static LW_INLINE bool lw_table_try_file(char *base, size_t table, size_t page, size_t place)
{
    size_t counts = ((const lw_ref *)(const void *)(base + table * LW_REF_UNIT))[page];
    if (LW_UNLIKELY(!counts))
        return false;
    uint32_t *count = (uint32_t *)(void *)(base + counts * LW_REF_UNIT) + place;
    uint32_t next = *count + 1;
    if (LW_UNLIKELY(!next))
        return false;
    LW_PUBLISH(*count, next);
    return true;
}

static LW_INLINE bool lw_tally_try_file(const struct lw_tally *tally, uint32_t page, uint32_t place)
{
    size_t table = tally->histogram[0];
    return !LW_UNLIKELY(!table) && lw_table_try_file((char *)lw_header, table, page, place);
}

/* Until the last of these stores, the tally reads as it did before. */
static LW_INLINE void lw_tally_commit(struct lw_tally *tally, uint64_t value, uint64_t which_total,
                                      uint64_t total, uint64_t sequence)
{
    LW_PUBLISH(tally->last, value);
    LW_PUBLISH(tally->total[which_total], total);
    LW_PUBLISH(tally->sequence, sequence);
}

/* The try calls are the usual case for a valid tally. Otherwise they add nothing, and return false.
 * They file the *previous* value: work that waited for the fresh one would not hide behind the next
 * clock read. */

/* Files a full queue, which ends with `last`. If it cannot, it takes that entry back. */
static LW_INLINE bool lw_tally_try_file_queue(struct lw_node *node, uint64_t queue)
{
    char *base = (char *)lw_header;
    size_t table = node->tally.histogram[0];
#pragma GCC unroll 5
    for (unsigned age = LW_QUEUE_LENGTH; age-- > 0;) {
        size_t entry = lw_queue_entry(queue, age);
        if (LW_UNLIKELY(!table || !lw_table_try_file(base, table, entry / LW_PAGE_BUCKETS - 1,
                                                     entry % LW_PAGE_BUCKETS))) {
            LW_PUBLISH(node->queue,
                       queue >> LW_QUEUE_ENTRY_BITS & ((1ULL << LW_QUEUE_ENTRY_BITS * age) - 1));
            return false;
        }
    }
    LW_PUBLISH(node->queue, 0);
    return true;
}

/* Ends a timed call. One thread's calls of one path need decades to carry out of the low word. */
static LW_INLINE bool lw_tally_try_end(struct lw_node *node, uint64_t ticks)
{
    struct lw_tally *tally = &node->tally;
    if (LW_UNLIKELY(ticks < tally->min || ticks > tally->max))
        return false;
    uint64_t queue = lw_queue_push(node->queue, tally->last);
    LW_STORE(node->queue, queue);
    if (LW_UNLIKELY(lw_queue_is_full(queue)) && !lw_tally_try_file_queue(node, queue))
        return false;
    lw_tally_commit(tally, ticks, 0, tally->total[0] + 2 * ticks + 1, tally->sequence + 1);
    return true;
}

static LW_INLINE bool lw_tally_try_add(struct lw_tally *tally, uint64_t value)
{
    uint64_t total;
    if (LW_UNLIKELY(__builtin_add_overflow(tally->total[0], 2 * value + 1, &total) ||
                    value < tally->min || value > tally->max ||
                    !lw_tally_try_file(tally, lw_integer_page(tally->last),
                                       lw_integer_place_in_page(tally->last))))
        return false;
    lw_tally_commit(tally, value, 0, total, tally->sequence + 2);
    return true;
}

static LW_INLINE bool lw_tally_try_add_real(struct lw_tally *tally, double value)
{
    if (LW_UNLIKELY(!(value >= lw_bits_real(tally->min) && value <= lw_bits_real(tally->max))))
        return false;
    uint32_t bucket = lw_real_bucket(tally->last);
    if (LW_UNLIKELY(!lw_tally_try_file(tally, bucket / LW_PAGE_BUCKETS, bucket % LW_PAGE_BUCKETS)))
        return false;
    uint64_t current = tally->sequence / 2 & 1;
    double total = lw_bits_real(tally->total[current]) + value;
    lw_tally_commit(tally, lw_real_bits(value), current ^ 1, lw_real_bits(total),
                    tally->sequence + 2);
    return true;
}

/* Adds any value: an integer under 2^63, or for a real node a finite double's bits. */
void lw_tally_add(struct lw_thread *thread, struct lw_node *node, uint64_t value);

/* The same for a call that overlapped others. One that is open in the node stays so throughout,
 * since another thread may be looking for it. */
void lw_tally_add_beside_open(struct lw_thread *thread, struct lw_node *node, uint64_t ticks);

/* Closes the open call without counting it. */
static inline void lw_tally_close(struct lw_tally *tally)
{
    LW_STORE(tally->sequence, tally->sequence & ~1ULL);
    LW_STORE(tally->untimed, tally->untimed & ~1ULL);
}

/* Counts the open call as unended, after `lasted` ticks. */
void lw_tally_abandon(struct lw_node *node, uint64_t lasted);

/* Lowers a figure from any thread, unless a reset has taken it already. */
void lw_tally_take_away(uint64_t *figure, uint64_t amount);

/* Gives its histogram's memory back to `owner`. */
void lw_tally_free(struct lw_thread *owner, const struct lw_tally *tally, bool real);

/* Empties a tally that is not valid, and brings it back into use. An open call stays open. */
void lw_tally_revive(struct lw_node *node);

/* Empties a tally, keeping its pages and `unended`. */
void lw_tally_clear(struct lw_tally *tally, bool real);

/* Adds all of a node's tally to one that has no queue, in no safe order. Pages come from `owner`.
 */
void lw_tally_merge(struct lw_thread *owner, struct lw_tally *into, const struct lw_node *node);

#endif
