/* A scope's latest buckets, which wait in its node to be filed together. A histogram lies in other
 * cache lines, and misses that are made at once cost little more than one. */
#ifndef LW_FORMAT_QUEUE_H
#define LW_FORMAT_QUEUE_H

#include "stats/histogram.h"

#include <stdbool.h>

/* An entry is its bucket plus 32, so 0 is none. The newest is in the lowest bits. */
enum {
    LW_QUEUE_LENGTH = 5,
    LW_QUEUE_ENTRY_BITS = 11
};

static inline uint64_t lw_queue_push(uint64_t queue, uint64_t value)
{
    uint64_t page = lw_integer_page(value);
    return (queue << LW_QUEUE_ENTRY_BITS) + page * LW_PAGE_BUCKETS +
           ((value + LW_PAGE_BUCKETS) >> page);
}

/* The newest has the age 0. */
static inline uint64_t lw_queue_entry(uint64_t queue, unsigned age)
{
    return (queue >> LW_QUEUE_ENTRY_BITS * age) % (1U << LW_QUEUE_ENTRY_BITS);
}

/* It is LW_QUEUE_NONE or more if there is no such entry. */
static inline uint32_t lw_queue_bucket(uint64_t queue, unsigned age)
{
    return (uint32_t)lw_queue_entry(queue, age) - LW_PAGE_BUCKETS;
}

#define LW_QUEUE_NONE (LW_INTEGER_PAGES * LW_PAGE_BUCKETS)

static inline bool lw_queue_is_full(uint64_t queue)
{
    return queue >> LW_QUEUE_ENTRY_BITS * (LW_QUEUE_LENGTH - 1);
}

/* How many of the newest entries belong in a histogram that lacks `unfiled` values. The oldest are
 * filed first, and the queue is emptied only after that. */
static inline unsigned lw_queue_unfiled(uint64_t queue, uint64_t unfiled)
{
    unsigned count = 0;
    while (count < unfiled && count < LW_QUEUE_LENGTH &&
           lw_queue_bucket(queue, count) < LW_QUEUE_NONE)
        count++;
    return count;
}

#endif
