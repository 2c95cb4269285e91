#include "record/tally.h"

#include "record/clock.h"
#include "record/holes.h"
#include "record/node.h"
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

/* NOLINTNEXTLINE(readability-non-const-parameter): it misses the atomic store. */
static void *find_or_allocate(struct lw_thread *thread, lw_ref *ref, size_t bytes)
{
    if (*ref)
        return lw_at(*ref);
    void *place = lw_thread_allocate(thread, bytes);
    if (place)
        LW_PUBLISH(*ref, lw_ref_of(place));
    return place;
}

static uint32_t *find_count(struct lw_thread *thread, lw_ref *table_ref, uint32_t bucket, bool real)
{
    lw_ref *table = find_or_allocate(thread, table_ref, page_count(real) * sizeof *table);
    uint32_t *page = table ? find_or_allocate(thread, &table[bucket >> LW_PAGE_BITS],
                                              LW_PAGE_BUCKETS * sizeof *page)
                           : NULL;
    return page ? &page[bucket % LW_PAGE_BUCKETS] : NULL;
}

/* Without room, or killed before a carry, counts go unfiled: a reader notices from their sum. */
static void file(struct lw_thread *thread, struct lw_tally *tally, uint32_t bucket, uint64_t count,
                 bool real)
{
    for (int word = 0; word < 2 && count; word++, count >>= 32) {
        uint32_t *place = find_count(thread, &tally->histogram[word], bucket, real);
        if (!place)
            return;
        count += *place;
        LW_PUBLISH(*place, (uint32_t)count);
    }
}

/* The count says when to file, so that a queue which the fast path has half filed is finished here.
 * Paths that are called in turn thus stay in step, and walk their histograms in order too. */
static void queue_last(struct lw_thread *thread, struct lw_node *node)
{
    uint64_t queue = lw_queue_push(node->queue, node->tally.last);
    LW_STORE(node->queue, queue);
    if (lw_tally_timed(&node->tally) % LW_QUEUE_LENGTH && !lw_queue_is_full(queue))
        return;
    for (unsigned age = lw_queue_unfiled(queue, UINT64_MAX); age-- > 0;)
        file(thread, &node->tally, lw_queue_bucket(queue, age), 1, false);
    LW_PUBLISH(node->queue, 0);
}

static void widen(struct lw_tally *tally, uint64_t min, uint64_t max, bool real)
{
    bool empty = lw_tally_timed(tally) == 0;
    if (empty || is_less(min, tally->min, real))
        LW_STORE(tally->min, min);
    if (empty || is_less(tally->max, max, real))
        LW_STORE(tally->max, max);
}

static double real_sum(const struct lw_tally *tally)
{
    return lw_bits_real(tally->total[lw_tally_timed(tally) & 1]);
}

static void add(struct lw_thread *thread, struct lw_node *node, uint64_t value, bool stays_open)
{
    lw_tally_revive(node);
    struct lw_tally *tally = &node->tally;
    bool real = lw_kind_is_real(lw_node_kind(node));
    uint64_t count = lw_tally_timed(tally);
    if (count == 0) {
        LW_STORE(tally->first, value);
        LW_STORE(tally->firsts, 1);
        if (lw_node_kind(node) == LW_NODE_DURATIONS) /* Its node may be far older. */
            LW_STORE(node->first_call, lw_ticks());
    } else if (lw_kind_is_scope(lw_node_kind(node))) {
        queue_last(thread, node);
    } else {
        file(thread, tally, bucket_of(tally->last, real), 1, real);
    }
    widen(tally, value, value, real);
    uint64_t total;
    if (real)
        total = lw_real_bits(real_sum(tally) + lw_bits_real(value));
    else if (__builtin_add_overflow(tally->total[0], 2 * value + 1, &total))
        LW_ADD(tally->total[1], 1);
    lw_tally_commit(tally, value, real ? ~count & 1 : 0, total, 2 * count + 2 + stays_open);
}

void lw_tally_add(struct lw_thread *thread, struct lw_node *node, uint64_t value)
{
    add(thread, node, value, false);
}

void lw_tally_add_beside_open(struct lw_thread *thread, struct lw_node *node, uint64_t ticks)
{
    add(thread, node, ticks, node->tally.sequence & 1);
}

void lw_tally_abandon(struct lw_node *node, uint64_t lasted)
{
    lw_tally_revive(node);
    lw_tally_close(&node->tally);
    LW_ADD(node->tally.unended_ticks, lasted);
    LW_ADD(node->tally.unended, 1);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it misses the atomic store. */
void lw_tally_take_away(uint64_t *figure, uint64_t amount)
{
    uint64_t old = LW_LOAD(*figure);
    while (old >= amount && !__atomic_compare_exchange_n(figure, &old, old - amount, false,
                                                         __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

static uint32_t *page_of(const struct lw_tally *tally, int word, uint32_t number)
{
    lw_ref page = tally->histogram[word] ? ((lw_ref *)lw_at(tally->histogram[word]))[number] : 0;
    return page ? lw_at(page) : NULL;
}

void lw_tally_free(struct lw_thread *owner, const struct lw_tally *tally, bool real)
{
    for (int word = 0; word < 2 && tally->histogram[word]; word++) {
        for (uint32_t i = 0; i < page_count(real); i++) {
            uint32_t *page = page_of(tally, word, i);
            if (page)
                lw_holes_add(owner, page, LW_PAGE_BUCKETS * sizeof *page);
        }
        lw_holes_add(owner, lw_at(tally->histogram[word]), page_count(real) * sizeof(lw_ref));
    }
}

void lw_tally_clear(struct lw_tally *tally, bool real)
{
    for (int word = 0; word < 2; word++) {
        for (uint32_t i = 0; tally->histogram[word] && i < page_count(real); i++) {
            uint32_t *page = page_of(tally, word, i);
            for (uint32_t j = 0; page && j < LW_PAGE_BUCKETS; j++)
                LW_STORE(page[j], 0);
        }
    }
    const struct lw_tally empty = {.sequence = tally->sequence & 1,
                                   .untimed = tally->untimed & 1,
                                   .min = LW_EMPTY_MIN,
                                   .histogram = {tally->histogram[0], tally->histogram[1]}};
    lw_copy_words(tally, &empty, offsetof(struct lw_tally, unended));
    LW_STORE(tally->unended_ticks, 0);
    LW_STORE(tally->slow, 0);
}

void lw_tally_revive(struct lw_node *node)
{
    if (LW_LOAD(node->valid))
        return;
    lw_tally_clear(&node->tally, lw_kind_is_real(node->kind));
    if (lw_kind_is_scope(node->kind))
        LW_STORE(node->tally.unended, 0);
    LW_STORE(node->queue, 0);
    if (node->kind == LW_NODE_BLOCK)
        LW_STORE(node->due, 0);
    lw_node_tail(node)->is_condemned = false;
    LW_PUBLISH(node->valid, lw_node_validity(node));
}

static void merge_histogram(struct lw_thread *owner, struct lw_tally *into,
                            const struct lw_node *node, bool real)
{
    const struct lw_tally *from = &node->tally;
    uint64_t filed = 0;
    for (int word = 0; word < 2; word++) {
        for (uint32_t i = 0; from->histogram[word] && i < page_count(real); i++) {
            const uint32_t *page = page_of(from, word, i);
            for (uint32_t j = 0; page && j < LW_PAGE_BUCKETS; j++) {
                uint64_t count = (uint64_t)page[j] << 32 * word;
                file(owner, into, i * LW_PAGE_BUCKETS + j, count, real);
                filed += count;
            }
        }
    }
    uint64_t unfiled = lw_tally_unfiled(from, filed);
    unsigned queued = lw_queue_unfiled(node->queue, unfiled);
    for (unsigned age = 0; age < queued; age++)
        file(owner, into, lw_queue_bucket(node->queue, age), 1, false);
    if (unfiled > queued)
        file(owner, into, bucket_of(from->last, real), 1, real);
}

void lw_tally_merge(struct lw_thread *owner, struct lw_tally *into, const struct lw_node *node)
{
    const struct lw_tally *from = &node->tally;
    bool real = lw_kind_is_real(node->kind);
    LW_ADD(into->untimed, from->untimed & ~1ULL);
    LW_ADD(into->unended, from->unended);
    LW_ADD(into->unended_ticks, from->unended_ticks);
    LW_ADD(into->slow, from->slow);
    if (lw_tally_timed(from) == 0)
        return;
    merge_histogram(owner, into, node, real);
    widen(into, from->min, from->max, real);
    uint64_t count = lw_tally_timed(into) + lw_tally_timed(from);
    if (real) {
        LW_STORE(into->total[count & 1], lw_real_bits(real_sum(into) + real_sum(from)));
    } else {
        LW_ADD(into->total[0], from->total[0]);
        LW_ADD(into->total[1], from->total[1] + (into->total[0] < from->total[0]));
    }
    LW_ADD(into->first, from->first);
    LW_ADD(into->firsts, from->firsts);
    LW_STORE(into->last, from->last);
    LW_STORE(into->sequence, 2 * count);
}
