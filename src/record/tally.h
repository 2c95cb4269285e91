/* Adding values to a node's tally, in an order that a reader or a kill may interrupt anywhere. */
#ifndef LW_RECORD_TALLY_H
#define LW_RECORD_TALLY_H

#include "format/tally.h"
#include "record/store.h"
#include "stats/histogram.h"

/* Until the last store, the tally reads as it did before. `total` is the place for `sum`. */
static inline void lw_tally_commit(struct lw_tally *tally, uint64_t sequence, uint64_t value,
                                   uint64_t *total, uint64_t sum)
{
    LW_PUBLISH(tally->last, value);
    LW_PUBLISH(*total, sum);
    LW_PUBLISH(tally->sequence, sequence);
}

/* Returns false if the page does not exist, or the count needs a carry. */
static inline bool lw_tally_try_file(const struct lw_tally *tally, uint32_t page, uint32_t place)
{
    char *base = (char *)lw_header;
    size_t table = tally->histogram[0];
    if (LW_UNLIKELY(!table))
        return false;
    size_t counts = ((const lw_ref *)(const void *)(base + table * LW_REF_UNIT))[page];
    if (LW_UNLIKELY(!counts))
        return false;
    uint32_t *count = (uint32_t *)(void *)(base + counts * LW_REF_UNIT) + place;
    uint32_t next = *count + 1;
    if (LW_UNLIKELY(!next))
        return false;
    LW_STORE(*count, next);
    return true;
}

/* The usual case for a valid tally of integers, with no call. Otherwise it changes nothing, and
 * returns false. `sequence` is the one to commit, and `sum` the total's new low word.
 * It files the *previous* value: a store whose address waited for the fresh one would not hide
 * behind the next clock read. */
static inline bool lw_tally_try_add(struct lw_tally *tally, uint64_t sequence, uint64_t value,
                                    uint64_t sum)
{
    uint64_t last = tally->last;
    if (LW_UNLIKELY(
            value < tally->min || value > tally->max ||
            !lw_tally_try_file(tally, lw_integer_page(last), lw_integer_place_in_page(last))))
        return false;
    lw_tally_commit(tally, sequence, value, &tally->total[0], sum);
    return true;
}

/* Ends a timed call. One thread's calls of one path need a century to carry out of the low word. */
static inline bool lw_tally_try_end(struct lw_tally *tally, uint64_t sequence, uint64_t ticks)
{
    return lw_tally_try_add(tally, sequence + 1, ticks, tally->total[0] + 2 * ticks + 1);
}

/* The same for a valid tally of reals. */
static inline bool lw_tally_try_add_real(struct lw_tally *tally, double value)
{
    uint32_t bucket = lw_real_bucket(tally->last);
    if (LW_UNLIKELY(!(value >= lw_bits_real(tally->min) && value <= lw_bits_real(tally->max)) ||
                    !lw_tally_try_file(tally, bucket / LW_PAGE_BUCKETS, bucket % LW_PAGE_BUCKETS)))
        return false;
    uint64_t parity = lw_tally_timed(tally) & 1;
    lw_tally_commit(tally, tally->sequence + 2, lw_real_bits(value), &tally->total[parity ^ 1],
                    lw_real_bits(lw_bits_real(tally->total[parity]) + value));
    return true;
}

/* Adds any value: an integer under 2^63, or for a real node a finite double's bits. */
void lw_tally_add(struct lw_thread *thread, struct lw_node *node, uint64_t value);

/* Empties a tally that is not valid, and brings it back into use. An open call stays open. */
void lw_tally_revive(struct lw_node *node);

/* Empties a tally, keeping its pages and `unended`. */
void lw_tally_clear(struct lw_tally *tally, bool real);

/* Adds all of `from`, in no safe order. Pages come from `owner`. */
void lw_tally_merge(struct lw_thread *owner, struct lw_tally *into, const struct lw_tally *from,
                    bool real);

#endif
