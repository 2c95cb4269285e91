/* The rules for reading a tally, which the recorder's fold and the reader share. */
#ifndef LW_FORMAT_TALLY_H
#define LW_FORMAT_TALLY_H

#include "format/layout.h"

#include <stdbool.h>

static inline uint64_t lw_tally_timed(const struct lw_tally *tally)
{
    return tally->sequence / 2;
}

/* A live histogram, which is read after the count, may have run ahead of it. */
static inline uint64_t lw_tally_unfiled(const struct lw_tally *tally, uint64_t filed)
{
    return filed < lw_tally_timed(tally) ? lw_tally_timed(tally) - filed : 0;
}

static inline bool lw_kind_is_scope(uint32_t kind)
{
    return (kind >= LW_NODE_BLOCK && kind <= LW_NODE_TIMER) || kind == LW_NODE_RANGE;
}

static inline bool lw_kind_is_stat(uint32_t kind)
{
    return kind == LW_NODE_DURATIONS || kind == LW_NODE_VALUES;
}

static inline bool lw_kind_is_real(uint32_t kind)
{
    return kind == LW_NODE_COUNTER || kind == LW_NODE_VALUES;
}

/* The sum of a tally of integers. A total whose parity is not the count's already includes `last`,
 * which the count does not. */
static inline double lw_tally_integer_sum(const struct lw_tally *tally)
{
    uint64_t count = lw_tally_timed(tally);
    uint64_t low = tally->total[0];
    uint64_t high = tally->total[1];
    if ((low ^ count) & 1)
        high -= __builtin_sub_overflow(low, 2 * tally->last + 1, &low);
    high -= __builtin_sub_overflow(low, count, &low);
    return (int64_t)high < 0 ? 0 : (double)high * 0x1p63 + (double)(low >> 1);
}

/* The mean timed call, in the unit of `total` and `first`. A first call is always timed and often
 * cold, so it does not stand for the calls that sampling passed over. */
static inline double lw_tally_typical_call(const struct lw_tally *tally, double total, double first)
{
    uint64_t timed = lw_tally_timed(tally);
    if (timed <= tally->firsts)
        return total / (double)timed;
    return total > first ? (total - first) / (double)(timed - tally->firsts) : 0;
}

#endif
