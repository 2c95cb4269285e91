#include "bench/warmup_gains.h"

#include "base/array.h"
#include "base/index.h"
#include "format/queue.h"
#include "format/tally.h"
#include "format/warmup.h"
#include "record/clock.h"
#include "record/node.h"
#include "record/notes.h"
#include "record/recorder.h"
#include "record/settings.h"
#include "record/store.h"
#include "stats/histogram.h"

#include <stdlib.h>

enum {
    MOST_GAINS = 1 << 15,
    SHARE_DIVISOR = 16, /* Of the memory limit, for all the records. */
    READ_ATTEMPTS = 100
};

/* Each amount is a figure at the end, less the same at the start. */
struct lw_warmup_gains {
    struct lw_warmup_gain *list;
    size_t count;
    struct lw_index places;
    int64_t thread_id, reset_wall_ns;
    uint32_t generation;
    bool is_lost;
};

/* Under the tree lock. */
static struct {
    uint32_t generation;
    bool is_open;
    size_t bytes;
} warmups;

static void add(struct lw_warmup_gains *gains, uint64_t path, uint32_t figure, double amount)
{
    if (amount == 0 || gains->is_lost)
        return;
    uint32_t at = lw_index_get_or_put(&gains->places, lw_path_of(path, figure), gains->count);
    if (at == gains->count && at < MOST_GAINS && LW_PUSH(gains->list, gains->count))
        gains->list[at] = (struct lw_warmup_gain){.path = path, .figure = figure};
    gains->is_lost = at >= gains->count;
    if (!gains->is_lost)
        gains->list[at].amount += amount;
}

/* As lw_path_of gives it, but from the node up. */
static uint64_t path_of(struct lw_node *node)
{
    uint64_t path = 0;
    for (uint64_t factor = 1; node->kind != LW_NODE_ROOT; factor *= LW_PATH_FACTOR) {
        path += lw_hash_mix(LW_LOAD(node->key)) * factor;
        node = lw_node_parent(node);
    }
    return path;
}

/* Its owner may be adding to it. `start` is that of the open call, if there is one. */
static struct lw_tally read_tally(const struct lw_node *node, uint64_t *start)
{
    struct lw_tally tally;
    int attempt = 0;
    do {
        uint64_t sequence = LW_ACQUIRE(node->tally.sequence);
        lw_copy_words(&tally, &node->tally, offsetof(struct lw_tally, histogram));
        tally.sequence = sequence;
        *start = LW_ACQUIRE(node->start);
    } while (LW_ACQUIRE(node->tally.sequence) != tally.sequence && ++attempt < READ_ATTEMPTS);
    tally.histogram[0] = LW_ACQUIRE(node->tally.histogram[0]);
    tally.untimed = LW_LOAD(node->tally.untimed);
    tally.first = LW_LOAD(node->tally.first);
    tally.firsts = LW_LOAD(node->tally.firsts);
    return tally;
}

static void add_buckets(struct lw_warmup_gains *gains, uint64_t path, const struct lw_tally *tally,
                        uint64_t queue, double weight)
{
    const lw_ref *table = tally->histogram[0] ? lw_at(tally->histogram[0]) : NULL;
    uint64_t filed = 0;
    for (uint32_t page = 0; table && page < LW_INTEGER_PAGES; page++) {
        lw_ref ref = LW_ACQUIRE(table[page]);
        for (uint32_t i = 0; ref && i < LW_PAGE_BUCKETS; i++) {
            uint32_t count = LW_LOAD(((const uint32_t *)lw_at(ref))[i]);
            add(gains, path, page * LW_PAGE_BUCKETS + i, count * weight);
            filed += count;
        }
    }
    uint64_t unfiled = lw_tally_unfiled(tally, filed);
    unsigned queued = lw_queue_unfiled(queue, unfiled);
    for (unsigned age = 0; age < queued; age++)
        add(gains, path, lw_queue_bucket(queue, age), weight);
    if (unfiled > queued)
        add(gains, path, lw_integer_bucket(tally->last), weight);
}

static void add_node(struct lw_warmup_gains *gains, struct lw_node *node, double sign)
{
    uint64_t start, path = path_of(node);
    uint64_t now = lw_ticks(); /* First, so that an open call lasts at least until then. */
    struct lw_tally tally = read_tally(node, &start);
    uint64_t timed = lw_tally_timed(&tally), untimed = tally.untimed / 2;
    uint64_t begun = timed + untimed + ((tally.sequence | tally.untimed) & 1);
    add(gains, path, LW_WARMUP_CALLS, sign * (double)begun);
    if (tally.sequence & 1 && start < now) {
        add(gains, path, LW_WARMUP_TOTAL, sign * (double)(now - start));
        add(gains, path, LW_WARMUP_OPEN + lw_integer_bucket(now - start), sign > 0);
    }
    if (timed == 0)
        return;
    if (lw_kind_is_real(node->kind)) {
        add(gains, path, LW_WARMUP_TOTAL, sign * lw_bits_real(tally.total[timed & 1]));
        return;
    }
    double total = lw_tally_integer_sum(&tally);
    total += lw_tally_typical_call(&tally, total, (double)tally.first) * (double)untimed;
    add(gains, path, LW_WARMUP_TOTAL, sign * total);
    add(gains, path, LW_WARMUP_FIRSTS, sign * (double)tally.firsts);
    add_buckets(gains, path, &tally, LW_ACQUIRE(node->queue),
                sign * (double)(timed + untimed) / (double)timed);
}

static void add_trees(struct lw_warmup_gains *gains, double sign)
{
    for (lw_ref ref = LW_ACQUIRE(lw_header->threads); ref;) {
        const struct lw_thread *thread = lw_at(ref);
        ref = thread->next;
        if (LW_ACQUIRE(thread->state) == LW_THREAD_FREE)
            continue;
        struct lw_node *node = lw_at(thread->root);
        for (lw_ref next; !gains->is_lost && (next = LW_ACQUIRE(node->next));) {
            node = lw_at(next);
            bool is_own = thread->id == gains->thread_id && lw_kind_is_scope(node->kind);
            if (!is_own && LW_ACQUIRE(node->valid))
                add_node(gains, node, sign);
        }
    }
}

static bool try_open(struct lw_warmup_gains *gains)
{
    if (warmups.generation != gains->generation) {
        warmups.generation = gains->generation;
        warmups.is_open = false;
        warmups.bytes = 0;
    }
    if (warmups.is_open || warmups.bytes > lw_settings.memory_limit / SHARE_DIVISOR)
        return false;
    warmups.is_open = true;
    gains->reset_wall_ns = LW_LOAD(lw_header->reset_wall_ns);
    add_trees(gains, -1);
    return true;
}

struct lw_warmup_gains *lw_warmup_gains_begin(const char *phase)
{
    if (!phase || strcmp(phase, LW_WARMUP_PHASE) != 0 || lw_is_busy() || !lw_recorder_start())
        return NULL;
    struct lw_warmup_gains *gains = malloc(sizeof *gains);
    if (!gains)
        return NULL;
    *gains = (struct lw_warmup_gains){.thread_id = lw_os_thread_id(),
                                      .generation = lw_recorder_generation()};
    lw_recorder_lock_trees();
    bool is_open = try_open(gains);
    lw_recorder_unlock_trees();
    if (is_open)
        return gains;
    free(gains);
    return NULL;
}

static void write_record(struct lw_warmup_gains *gains)
{
    size_t count = 0;
    for (size_t i = 0; i < gains->count && !gains->is_lost; i++)
        if (gains->list[i].amount != 0)
            gains->list[count++] = gains->list[i];
    if (count == 0)
        return;
    size_t bytes = sizeof(struct lw_warmup_record) + count * sizeof *gains->list;
    warmups.bytes += bytes;
    if (warmups.bytes > lw_settings.memory_limit / SHARE_DIVISOR)
        return;
    lw_store_lock();
    struct lw_warmup_record *record = lw_notes_try_reserve(LW_RECORD_WARMUP, bytes);
    if (record) {
        record->reset_wall_ns = gains->reset_wall_ns;
        memcpy(record->gains, gains->list, count * sizeof *gains->list);
        lw_notes_publish(record);
    }
    lw_store_unlock();
}

void lw_warmup_gains_end(struct lw_warmup_gains *gains)
{
    if (!gains)
        return;
    if (gains->generation == lw_recorder_generation()) { /* Or it is the parent's. */
        lw_recorder_lock_trees();
        add_trees(gains, 1);
        write_record(gains);
        warmups.is_open = false;
        lw_recorder_unlock_trees();
    }
    lw_index_free(&gains->places);
    free(gains->list);
    free(gains);
}
