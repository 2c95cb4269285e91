#include "profile/read_stats.h"

#include "format/tally.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct lw_stat_use {
    uint32_t stat, parent;
    uint32_t outer; /* The nearest use of the same stat around this one. */
    double total, inner_total;
};

static uint32_t place_stat(struct lw_builder *builder, const struct lw_stat_part *part)
{
    struct lapwing_profile *profile = builder->profile;
    struct lw_keyed_array stats = {&builder->stats,         &profile->stat_count,
                                   (void *)&profile->stats, (void *)&builder->stat_notes,
                                   sizeof *profile->stats,  sizeof *builder->stat_notes};
    bool of_values = part->kind == LW_NODE_VALUES;
    uint64_t key = (uint64_t)lw_strings_id(part->set) << 33 | (uint64_t)of_values << 32 |
                   lw_strings_id(part->name);
    bool is_new;
    uint32_t at = lw_builder_place(builder, stats, key, &is_new);
    if (is_new) {
        profile->stats[at] = (struct lw_stat){
            .set = part->set, .name = part->name, .of_values = of_values, .only_scopes = true};
        lw_summary_init(&profile->stats[at].summary);
    }
    return at;
}

uint32_t lw_stat_reader_add(struct lw_builder *builder, struct lw_stat_reader *reader,
                            const struct lw_stat_part *part)
{
    uint32_t at = place_stat(builder, part);
    struct lw_stat_use *use =
        at == LW_NO_INDEX ? NULL : LW_BUILDER_PUSH(builder, reader->uses, reader->use_count);
    if (!use)
        return LW_NO_INDEX;
    *use = (struct lw_stat_use){at, part->parent, LW_NO_INDEX, part->summary->total, 0};

    struct lw_stat_notes *notes = &builder->stat_notes[at];
    if (notes->in_thread) {
        use->outer = use->parent;
        while (use->outer != LW_NO_INDEX && reader->uses[use->outer].stat != at)
            use->outer = reader->uses[use->outer].parent;
    } else {
        notes->in_thread = true;
        lw_summary_init(&notes->summary);
    }
    builder->out_of_memory |= !lw_summary_merge(&notes->summary, part->summary);
    notes->summary.total = 0;
    notes->slow += part->slow;
    notes->known |= !part->removed;

    struct lw_stat *stat = &builder->profile->stats[at];
    stat->open += part->open;
    stat->only_scopes &=
        lw_kind_is_scope(part->kind) || !(part->summary->count || part->open || part->slow);
    return (uint32_t)reader->use_count - 1;
}

static void add_row(struct lw_builder *builder, struct lw_stat *stat,
                    const struct lw_stat_notes *notes, const struct lw_stat_thread *thread)
{
    stat->slow += notes->slow;
    builder->out_of_memory |= !lw_summary_merge(&stat->summary, &notes->summary);
    struct lw_stat_thread *row =
        notes->summary.count ? LW_BUILDER_PUSH(builder, stat->threads, stat->thread_count) : NULL;
    if (!row)
        return;
    *row = *thread;
    row->spread = lw_summary_spread(&notes->summary);
    row->slow = notes->slow;
}

/* As in the flat list, time inside a recursive call counts once. */
void lw_stat_reader_end_thread(struct lw_builder *builder, struct lw_stat_reader *reader,
                               const struct lw_stat_thread *thread)
{
    for (size_t i = reader->use_count; i-- > 0;) {
        const struct lw_stat_use *use = &reader->uses[i];
        double total = use->inner_total > 0 ? fmax(use->total, use->inner_total) : use->total;
        if (use->outer == LW_NO_INDEX)
            builder->stat_notes[use->stat].summary.total += total;
        else
            reader->uses[use->outer].inner_total += total;
    }
    for (size_t i = 0; i < reader->use_count; i++) {
        uint32_t at = reader->uses[i].stat;
        struct lw_stat_notes *notes = &builder->stat_notes[at];
        if (notes->in_thread)
            add_row(builder, &builder->profile->stats[at], notes, thread);
        lw_distribution_free(&notes->summary.distribution);
        *notes = (struct lw_stat_notes){.known = notes->known};
    }
    free(reader->uses);
    *reader = (struct lw_stat_reader){0};
}
