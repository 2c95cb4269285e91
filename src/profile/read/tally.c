#include "profile/read/tally.h"

#include "format/queue.h"
#include "format/tally.h"
#include "stats/histogram.h"

#include <math.h>

enum {
    SNAPSHOT_ATTEMPTS = 100
};

static const struct lw_tally *tally_in_force(struct lw_file *file, lw_ref ref,
                                             const struct lw_node *node)
{
    uint64_t fold = LW_ACQUIRE(file->header->fold);
    if ((lw_ref)fold != ref)
        return &node->tally;
    const struct lw_node *source = lw_file_peek(file, (lw_ref)(fold >> 32), sizeof *source);
    return source && LW_ACQUIRE(source->valid) ? &file->header->fold_backup : &node->tally;
}

struct lw_tally lw_tally_snapshot(struct lw_file *file, lw_ref ref, const struct lw_node *node)
{
    const struct lw_tally *live = tally_in_force(file, ref, node);
    if (!LW_ACQUIRE(node->valid))
        return (struct lw_tally){.sequence = LW_ACQUIRE(live->sequence) & 1,
                                 .untimed = LW_LOAD(live->untimed) & 1,
                                 .unended =
                                     lw_kind_is_stat(node->kind) ? LW_LOAD(live->unended) : 0};
    /* The window between the two reads of the sequence is short, so a busy writer lets us by. */
    struct lw_tally core;
    int attempt = 0;
    do {
        core.sequence = LW_ACQUIRE(live->sequence);
        core.total[0] = LW_ACQUIRE(live->total[0]);
        core.total[1] = LW_ACQUIRE(live->total[1]);
        core.last = LW_ACQUIRE(live->last);
    } while (LW_ACQUIRE(live->sequence) / 2 != core.sequence / 2 && ++attempt < SNAPSHOT_ATTEMPTS);

    struct lw_tally tally;
    lw_copy_words(&tally, live, sizeof tally);
    memcpy(&tally, &core, offsetof(struct lw_tally, min));
    for (int word = 0; word < 2; word++)
        tally.histogram[word] = LW_ACQUIRE(live->histogram[word]);
    return tally;
}

uint64_t lw_tally_queue(const struct lw_file *file, const struct lw_node *node)
{
    bool has_queue = LW_LOAD(file->header->required_features) & LW_FEATURE_QUEUES;
    return has_queue && lw_kind_is_scope(node->kind) ? LW_ACQUIRE(node->queue) : 0;
}

struct reading {
    struct lw_builder *builder;
    struct lw_summary *into;
    bool real;
    double scale;  /* Nanoseconds to a unit. */
    double weight; /* Calls that each timed call stands for. */
};

static double value_of(const struct reading *reading, uint64_t raw)
{
    if (!reading->real)
        return (double)raw * reading->scale;
    return isfinite(lw_bits_real(raw)) ? lw_bits_real(raw) : NAN;
}

static void add_bin(const struct reading *reading, double value, uint64_t count)
{
    double weighted = (double)count * reading->weight + 0.5;
    if (reading->weight > 1 && weighted < 0x1p63)
        count = (uint64_t)weighted;
    if (!isnan(value) && !lw_distribution_add(&reading->into->distribution, value, count))
        reading->builder->out_of_memory = true;
}

static uint64_t read_page(const struct reading *reading, const uint32_t *page, uint32_t number,
                          int word)
{
    uint64_t filed = 0;
    for (uint32_t i = 0; i < LW_PAGE_BUCKETS; i++) {
        uint64_t count = (uint64_t)LW_LOAD(page[i]) << 32 * word;
        if (!count)
            continue;
        uint32_t bucket = number * LW_PAGE_BUCKETS + i;
        add_bin(reading,
                reading->real ? lw_real_bucket_middle(bucket)
                              : lw_integer_bucket_middle(bucket) * reading->scale,
                count);
        filed += count;
    }
    return filed;
}

static void read_histogram(const struct reading *reading, struct lw_file *file,
                           const struct lw_tally *tally, uint64_t queue)
{
    uint32_t pages = reading->real ? LW_REAL_PAGES : LW_INTEGER_PAGES;
    uint64_t filed = 0;
    for (int word = 0; word < 2; word++) {
        const lw_ref *table = lw_file_visit(file, tally->histogram[word], pages * sizeof *table);
        for (uint32_t i = 0; table && i < pages; i++) {
            const uint32_t *page =
                lw_file_visit(file, LW_ACQUIRE(table[i]), LW_PAGE_BUCKETS * sizeof *page);
            if (page)
                filed += read_page(reading, page, i, word);
        }
    }
    uint64_t unfiled = lw_tally_unfiled(tally, filed);
    unsigned queued = lw_queue_unfiled(queue, unfiled);
    for (unsigned age = 0; age < queued; age++)
        add_bin(reading, lw_integer_bucket_middle(lw_queue_bucket(queue, age)) * reading->scale, 1);
    if (unfiled == queued + 1)
        add_bin(reading,
                file->steady && !reading->real
                    ? lw_integer_bucket_middle(lw_integer_bucket(tally->last & INT64_MAX)) *
                          reading->scale
                    : value_of(reading, tally->last),
                1);
    else if (unfiled > queued)
        reading->into->histogram_lost = true;
}

void lw_tally_read(struct lw_builder *builder, struct lw_file *file, const struct lw_tally *tally,
                   uint64_t queue, uint32_t kind, struct lw_summary *into)
{
    uint64_t timed = lw_tally_timed(tally);
    uint64_t untimed = tally->untimed / 2;
    into->count += timed + untimed;
    into->untimed += untimed;
    into->estimated |= untimed > 0;
    if (timed == 0)
        return;
    const struct reading reading = {builder, into, lw_kind_is_real(kind),
                                    lw_kind_is_scope(kind) ? file->ns_per_tick : 1,
                                    file->steady ? 1 : (double)(timed + untimed) / (double)timed};
    double total = reading.real ? value_of(&reading, tally->total[timed & 1])
                                : lw_tally_integer_sum(tally) * reading.scale;
    double typical = lw_tally_typical_call(tally, total, value_of(&reading, tally->first));
    into->total += total + (untimed ? typical * (double)untimed : 0);
    into->min = fmin(into->min, value_of(&reading, tally->min));
    into->max = fmax(into->max, value_of(&reading, tally->max));
    read_histogram(&reading, file, tally, queue);
}

void lw_tally_read_moved_call(struct lw_builder *builder, const struct lw_file *file,
                              const struct lw_node *node, struct lw_tally *tally,
                              struct lw_summary *into)
{
    uint64_t mark = LW_ACQUIRE(node->start), length = mark & LW_START_LENGTH;
    if (!(mark & LW_START_MOVED))
        return;
    bool is_timed = tally->sequence & 1, is_untimed = tally->untimed & 1;
    tally->sequence &= ~1ULL;
    tally->untimed &= ~1ULL;
    if (mark & LW_START_RESET)
        return;
    into->count += is_timed || is_untimed;
    into->untimed += !is_timed && is_untimed;
    into->estimated |= is_untimed;
    if (!is_timed)
        return;
    const struct reading reading = {builder, into, false, file->ns_per_tick, 1};
    into->total += value_of(&reading, length);
    into->min = fmin(into->min, value_of(&reading, length));
    into->max = fmax(into->max, value_of(&reading, length));
    add_bin(&reading, value_of(&reading, length), 1);
    /* Its owner may be part of the way through the same commit. */
    if (!((tally->total[0] ^ lw_tally_timed(tally)) & 1))
        tally->total[0] += 2 * length + 1;
    tally->sequence += 2;
}
