/* Adding values to a node's tally, in an order that a reader or a kill may interrupt anywhere. */
#ifndef LW_RECORD_TALLY_H
#define LW_RECORD_TALLY_H

#include "format/tally.h"
#include "record/store.h"
#include "stats/histogram.h"

/* Until the last store, the tally reads as it did before. */
static inline void lw_tally_commit(struct lw_tally *tally, uint64_t count, uint64_t value,
                                   uint64_t total)
{
    LW_IN_ORDER();
    LW_STORE(tally->last, value);
    LW_STORE(tally->total[~count & 1], total);
    LW_PUBLISH(tally->sequence, 2 * count + 2);
}

/* Files the *previous* value: a store whose address waited for the fresh one would not hide
 * behind the next clock read. Returns false if the bucket's page does not exist. */
static inline bool lw_tally_try_file(const struct lw_tally *tally, uint32_t bucket)
{
    if (LW_UNLIKELY(!tally->histogram))
        return false;
    lw_ref page = ((const lw_ref *)lw_at(tally->histogram))[bucket >> LW_PAGE_BITS];
    if (LW_UNLIKELY(!page))
        return false;
    LW_ADD(((uint64_t *)lw_at(page))[bucket % LW_PAGE_BUCKETS], 1);
    return true;
}

/* The usual case, with no call. Otherwise it changes nothing, and returns false. */
static inline bool lw_tally_try_add(struct lw_node *node, uint64_t value)
{
    struct lw_tally *tally = &node->tally;
    uint64_t count = lw_tally_timed(tally);
    uint64_t total;
    if (LW_UNLIKELY(LW_LOAD(node->voided) || value < tally->min || value > tally->max ||
                    __builtin_add_overflow(tally->total[count & 1], value, &total) ||
                    !lw_tally_try_file(tally, lw_integer_bucket(tally->last))))
        return false;
    lw_tally_commit(tally, count, value, total);
    return true;
}

/* Adds any value: an integer, or for a real node a finite double's bits. */
void lw_tally_add(struct lw_thread *thread, struct lw_node *node, uint64_t value);

/* Empties a voided tally and brings it back into use. An open call stays open. */
void lw_tally_revive(struct lw_node *node);

/* Empties a tally, keeping its pages. */
void lw_tally_clear(struct lw_tally *tally, bool real);

/* Adds all of `from`, in no safe order. Pages come from `owner`. */
void lw_tally_merge(struct lw_thread *owner, struct lw_tally *into, const struct lw_tally *from,
                    bool real);

#endif
