#include "profile/read/warmups.h"

#include "format/tally.h"
#include "format/warmup.h"
#include "profile/read/first_calls.h"
#include "stats/histogram.h"

#include <math.h>
#include <stdlib.h>

#define GRID_REACH 0.006 /* How far rounding may part two copies of a bucket's middle. */
#define MOST_CALLS 0x1p53

struct lw_warm_path {
    double count, total;
    bool has_firsts;
    uint32_t scope_plus_one;
    /* In the tally's unit: the calls that ended in it, and the age of those that outlasted it. */
    struct lw_distribution ended, open;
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
    uint32_t bucket = gain.figure % LW_WARMUP_OPEN;
    if (gain.figure == LW_WARMUP_CALLS)
        path->count += count;
    else if (gain.figure == LW_WARMUP_TOTAL)
        path->total += gain.amount;
    else if (gain.figure == LW_WARMUP_FIRSTS)
        path->has_firsts = true;
    else if (gain.figure < LW_WARMUP_CALLS && bucket < LW_INTEGER_PAGES * LW_PAGE_BUCKETS)
        builder->out_of_memory |=
            !lw_distribution_add(gain.figure == bucket ? &path->ended : &path->open,
                                 lw_integer_bucket_middle(bucket), (uint64_t)count);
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

/* Each of `warm` takes the shortest of `all` that is as long, or longer by up to `excess` of it. */
static void cancel(struct lw_distribution *all, struct lw_distribution *warm, double ns_per_unit,
                   double excess)
{
    for (uint32_t i = 0, j = 0; i < all->length && j < warm->length;) {
        struct lw_bin *one = &all->bins[i], *other = &warm->bins[j];
        double warm_ns = other->value * ns_per_unit;
        if (one->value >= (1 - GRID_REACH) * warm_ns && one->value <= (1 + excess) * warm_ns) {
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

bool lw_take_warmup_calls(struct lw_builder *builder, const struct lw_file *file,
                          const struct lw_node *node, const struct lw_tally *tally, uint64_t path,
                          struct lw_calls *calls, struct lw_summary *summary)
{
    uint32_t at = lw_index_get(&builder->warm_places, path);
    if (at == LW_NO_INDEX)
        return false;
    struct lw_warm_path *warm = &builder->warm_paths[at];
    double ns_per_unit = lw_kind_is_scope(node->kind) ? file->ns_per_tick : 1;
    calls->warm_count = warm->count;
    calls->warm_total = warm->total * ns_per_unit;
    warm->count = warm->total = 0;
    /* The latest call alone has its exact duration, and not its bucket's. */
    if (summary->distribution.length && !lw_kind_is_real(node->kind)) {
        uint64_t last = tally->last & INT64_MAX;
        builder->out_of_memory |= !lw_distribution_add(
            &summary->distribution, lw_integer_bucket_middle(lw_integer_bucket(last)) * ns_per_unit,
            lw_drop_call(summary, (double)last * ns_per_unit));
    }
    cancel(&summary->distribution, &warm->ended, ns_per_unit, GRID_REACH);
    return warm->has_firsts;
}

void lw_note_warmup_scope(struct lw_builder *builder, uint64_t path, uint32_t scope)
{
    uint32_t at = lw_index_get(&builder->warm_places, path);
    if (at != LW_NO_INDEX)
        builder->warm_paths[at].scope_plus_one = scope + 1;
}

void lw_drop_outlasting_calls(struct lw_builder *builder, double ns_per_tick)
{
    for (size_t i = 0; i < builder->warm_path_count; i++) {
        struct lw_warm_path *warm = &builder->warm_paths[i];
        if (warm->scope_plus_one)
            cancel(&builder->scope_notes[warm->scope_plus_one - 1].later, &warm->open, ns_per_tick,
                   INFINITY);
    }
}

void lw_forget_warmups(struct lw_builder *builder)
{
    for (size_t i = 0; i < builder->warm_path_count; i++) {
        lw_distribution_free(&builder->warm_paths[i].ended);
        lw_distribution_free(&builder->warm_paths[i].open);
    }
    free(builder->warm_paths);
    builder->warm_paths = NULL;
    builder->warm_path_count = 0;
    lw_index_free(&builder->warm_places);
}
