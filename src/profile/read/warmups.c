#include "profile/read/warmups.h"

#include "format/warmup.h"
#include "stats/histogram.h"

#include <math.h>
#include <stdlib.h>

/* A thread's latest call has its exact duration, up to this far from its bucket's middle. */
#define BUCKET_REACH 0.02
#define MOST_CALLS 0x1p53

struct lw_warm_path {
    double count, total;
    bool has_firsts;
    struct lw_distribution durations; /* In the tally's unit. */
};

static void add_gain(struct lw_builder *builder, struct lw_warmup_gain gain)
{
    struct lw_keyed_array paths = {.index = &builder->warm_places,
                                   .count = &builder->warm_path_count,
                                   .array = (void *)&builder->warm_paths,
                                   .item_bytes = sizeof *builder->warm_paths};
    bool is_new;
    uint32_t at = lw_builder_place(builder, paths, gain.path, &is_new);
    if (at == LW_NO_INDEX || !isfinite(gain.amount))
        return;
    struct lw_warm_path *path = &builder->warm_paths[at];
    double count = round(fmin(fmax(gain.amount, 0), MOST_CALLS));
    if (gain.figure == LW_WARMUP_CALLS)
        path->count += count;
    else if (gain.figure == LW_WARMUP_TOTAL)
        path->total += gain.amount;
    else if (gain.figure == LW_WARMUP_FIRSTS)
        path->has_firsts = true;
    else if (gain.figure < LW_INTEGER_PAGES * LW_PAGE_BUCKETS)
        builder->out_of_memory |= !lw_distribution_add(
            &path->durations, lw_integer_bucket_middle(gain.figure), (uint64_t)count);
}

bool lw_read_warmup(struct lw_builder *builder, const struct lw_file *file, const void *payload,
                    size_t bytes)
{
    const struct lw_warmup_record *record = payload;
    if (bytes < sizeof *record)
        return false;
    size_t count = (bytes - sizeof *record) / sizeof *record->gains;
    if (record->reset_wall_ns == LW_LOAD(file->header->reset_wall_ns))
        for (size_t i = 0; i < count; i++)
            add_gain(builder, record->gains[i]);
    return true;
}

/* Both lose what they have in common. Each is in ascending order. */
static void cancel(struct lw_distribution *all, struct lw_distribution *warm, double ns_per_unit)
{
    for (uint32_t i = 0, j = 0; i < all->length && j < warm->length;) {
        struct lw_bin *one = &all->bins[i], *other = &warm->bins[j];
        double warm_ns = other->value * ns_per_unit;
        if (fabs(one->value - warm_ns) <= BUCKET_REACH * warm_ns) {
            uint64_t common = one->count < other->count ? one->count : other->count;
            one->count -= common;
            other->count -= common;
        }
        if (one->count == 0 || (other->count > 0 && one->value < warm_ns))
            i++;
        else
            j++;
    }
}

bool lw_take_warmup_calls(struct lw_builder *builder, uint64_t path, double ns_per_unit,
                          struct lw_calls *calls, struct lw_summary *summary)
{
    uint32_t at = lw_index_get(&builder->warm_places, path);
    if (at == LW_NO_INDEX)
        return false;
    struct lw_warm_path *warm = &builder->warm_paths[at];
    calls->warm_count = warm->count;
    calls->warm_total = warm->total * ns_per_unit;
    warm->count = warm->total = 0;
    cancel(&summary->distribution, &warm->durations, ns_per_unit);
    return warm->has_firsts;
}

void lw_forget_warmups(struct lw_builder *builder)
{
    for (size_t i = 0; i < builder->warm_path_count; i++)
        lw_distribution_free(&builder->warm_paths[i].durations);
    free(builder->warm_paths);
    builder->warm_paths = NULL;
    builder->warm_path_count = 0;
    lw_index_free(&builder->warm_places);
}
