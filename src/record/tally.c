#include "record/tally.h"

#include "record/thread.h"

static uint32_t page_count(bool real)
{
    return real ? LW_REAL_PAGES : LW_INTEGER_PAGES;
}

static uint32_t bucket_of(uint64_t value, bool real)
{
    return real ? lw_real_bucket(value) : lw_integer_bucket(value);
}

static bool is_less(uint64_t left, uint64_t right, bool real)
{
    return real ? lw_bits_real(left) < lw_bits_real(right) : left < right;
}

static void *find_or_allocate(struct lw_thread *thread, lw_ref *ref, size_t bytes)
{
    if (*ref)
        return lw_at(*ref);
    void *place = lw_thread_allocate(thread, bytes);
    if (place)
        LW_PUBLISH(*ref, lw_ref_of(place));
    return place;
}

/* Without room the counts go unfiled, which a reader notices from their sum. */
static void file(struct lw_thread *thread, struct lw_tally *tally, uint32_t bucket, uint64_t count)
{
    lw_ref *table = lw_at(tally->histogram);
    uint64_t *page =
        find_or_allocate(thread, &table[bucket >> LW_PAGE_BITS], LW_PAGE_BUCKETS * sizeof *page);
    if (page)
        LW_ADD(page[bucket % LW_PAGE_BUCKETS], count);
}

static bool has_table(struct lw_thread *thread, struct lw_tally *tally, bool real)
{
    return find_or_allocate(thread, &tally->histogram, page_count(real) * sizeof(lw_ref)) != NULL;
}

static void widen(struct lw_tally *tally, uint64_t min, uint64_t max, bool real)
{
    bool empty = lw_tally_timed(tally) == 0;
    if (empty || is_less(min, tally->min, real))
        LW_STORE(tally->min, min);
    if (empty || is_less(tally->max, max, real))
        LW_STORE(tally->max, max);
}

static uint64_t total_with(struct lw_tally *tally, uint64_t value, bool real)
{
    uint64_t total = lw_tally_total(tally);
    if (real)
        return lw_real_bits(lw_bits_real(total) + lw_bits_real(value));
    if (__builtin_add_overflow(total, value, &total))
        LW_ADD(tally->total_carry, 1);
    return total;
}

void lw_tally_add(struct lw_thread *thread, struct lw_node *node, uint64_t value)
{
    lw_tally_revive(node);
    struct lw_tally *tally = &node->tally;
    bool real = lw_kind_is_real(node->kind);
    uint64_t count = lw_tally_timed(tally);
    if (count == 0) {
        LW_STORE(tally->first, value);
        LW_STORE(tally->firsts, 1);
    } else if (has_table(thread, tally, real)) {
        file(thread, tally, bucket_of(tally->last, real), 1);
    }
    widen(tally, value, value, real);
    lw_tally_commit(tally, count, value, total_with(tally, value, real));
}

void lw_tally_clear(struct lw_tally *tally, bool real)
{
    const lw_ref *table = lw_at(tally->histogram);
    for (uint32_t i = 0; tally->histogram && i < page_count(real); i++)
        for (uint32_t j = 0; table[i] && j < LW_PAGE_BUCKETS; j++)
            LW_STORE(((uint64_t *)lw_at(table[i]))[j], 0);
    /* With min above max, the next value takes the slow path, which has nothing to file. */
    const struct lw_tally empty = {.sequence = tally->sequence & 1,
                                   .untimed = tally->untimed & 1,
                                   .min = 1,
                                   .histogram = tally->histogram};
    lw_copy_words(tally, &empty, sizeof empty);
}

void lw_tally_revive(struct lw_node *node)
{
    if (!LW_LOAD(node->voided))
        return;
    lw_tally_clear(&node->tally, lw_kind_is_real(node->kind));
    node->countdown = 0;
    LW_PUBLISH(node->voided, 0);
}

static void merge_histogram(struct lw_thread *owner, struct lw_tally *into,
                            const struct lw_tally *from, bool real)
{
    if (!has_table(owner, into, real))
        return;
    uint64_t filed = 0;
    const lw_ref *table = lw_at(from->histogram);
    for (uint32_t i = 0; from->histogram && i < page_count(real); i++) {
        const uint64_t *page = lw_at(table[i]);
        for (uint32_t j = 0; table[i] && j < LW_PAGE_BUCKETS; j++) {
            if (page[j])
                file(owner, into, i * LW_PAGE_BUCKETS + j, page[j]);
            filed += page[j];
        }
    }
    if (filed < lw_tally_timed(from))
        file(owner, into, bucket_of(from->last, real), 1);
}

void lw_tally_merge(struct lw_thread *owner, struct lw_tally *into, const struct lw_tally *from,
                    bool real)
{
    LW_ADD(into->untimed, from->untimed & ~1ULL);
    LW_ADD(into->abandoned, from->abandoned);
    LW_ADD(into->abandoned_ticks, from->abandoned_ticks);
    if (lw_tally_timed(from) == 0)
        return;
    merge_histogram(owner, into, from, real);
    widen(into, from->min, from->max, real);
    uint64_t total = total_with(into, lw_tally_total(from), real);
    uint64_t count = lw_tally_timed(into) + lw_tally_timed(from);
    LW_ADD(into->total_carry, from->total_carry);
    LW_ADD(into->first, from->first);
    LW_ADD(into->firsts, from->firsts);
    LW_STORE(into->last, from->last);
    LW_STORE(into->total[count & 1], total);
    LW_STORE(into->sequence, 2 * count);
}
