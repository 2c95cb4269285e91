#include "profile/read/stats.h"

#include "format/tally.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct lw_stat_use {
    uint32_t stat, parent, child, sibling;
    uint32_t outer; /* The nearest use of the same stat around this one. */
    uint32_t row;   /* Among the stat's threads, or LW_NO_INDEX. */
    bool has_values;
    double total, inner_total;
};

static uint32_t place_stat(struct lw_builder *builder, const struct lw_stat_node *node)
{
    struct lapwing_profile *profile = builder->profile;
    struct lw_keyed_array stats = {&builder->stats,         &profile->stat_count,
                                   (void *)&profile->stats, (void *)&builder->stat_notes,
                                   sizeof *profile->stats,  sizeof *builder->stat_notes};
    bool of_values = node->kind == LW_NODE_VALUES;
    uint64_t key = (uint64_t)lw_strings_id(node->set) << 33 | (uint64_t)of_values << 32 |
                   lw_strings_id(node->name);
    bool is_new;
    uint32_t at = lw_builder_place(builder, stats, key, &is_new);
    if (is_new) {
        profile->stats[at] = (struct lw_stat){
            .set = node->set, .name = node->name, .of_values = of_values, .only_scopes = true};
        lw_summary_init(&profile->stats[at].summary);
    }
    return at;
}

uint32_t lw_stat_reader_add(struct lw_builder *builder, struct lw_stat_reader *reader,
                            const struct lw_stat_node *node)
{
    uint32_t at = place_stat(builder, node);
    struct lw_stat_use *use =
        at == LW_NO_INDEX ? NULL : LW_BUILDER_PUSH(builder, reader->uses, reader->use_count);
    if (!use)
        return LW_NO_INDEX;
    *use = (struct lw_stat_use){.stat = at,
                                .parent = node->parent,
                                .child = LW_NO_INDEX,
                                .sibling = LW_NO_INDEX,
                                .outer = LW_NO_INDEX,
                                .has_values = node->summary->count > 0,
                                .total = node->summary->total};

    struct lw_stat_notes *notes = &builder->stat_notes[at];
    if (node->parent != LW_NO_INDEX) {
        use->sibling = reader->uses[node->parent].child;
        reader->uses[node->parent].child = (uint32_t)reader->use_count - 1;
    }
    if (!notes->in_thread) {
        notes->in_thread = true;
        lw_summary_init(&notes->summary);
    }
    builder->out_of_memory |= !lw_summary_merge(&notes->summary, node->summary);
    notes->summary.total = 0;
    notes->slow += node->slow;
    notes->known |= !node->removed;

    struct lw_stat *stat = &builder->profile->stats[at];
    stat->open += node->open;
    if (node->kind == LW_NODE_DURATIONS) {
        stat->added += node->summary->count;
        stat->added_ns += node->summary->total;
    }
    if (node->kind == LW_NODE_DURATIONS && node->side == LW_WORKERS) {
        stat->workers_added += node->summary->count;
        stat->workers_added_ns += node->summary->total;
    }
    stat->only_scopes &=
        lw_kind_is_scope(node->kind) || !(node->summary->count || node->open || node->slow);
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

/* Walks the uses under an outermost one, depth first. */
static void find_outer_uses(struct lw_stat_notes *notes, struct lw_stat_use *uses, uint32_t at)
{
    while (at != LW_NO_INDEX) {
        uses[at].outer = notes[uses[at].stat].innermost_plus_one - 1;
        notes[uses[at].stat].innermost_plus_one = at + 1;
        uint32_t next = uses[at].child;
        for (; next == LW_NO_INDEX && at != LW_NO_INDEX; at = uses[at].parent) {
            notes[uses[at].stat].innermost_plus_one = uses[at].outer + 1;
            next = uses[at].sibling;
        }
        at = next;
    }
}

void lw_stat_reader_end_thread(struct lw_builder *builder, struct lw_stat_reader *reader,
                               const struct lw_stat_thread *thread)
{
    for (size_t i = reader->thread_from; i < reader->use_count; i++)
        if (reader->uses[i].parent == LW_NO_INDEX)
            find_outer_uses(builder->stat_notes, reader->uses, (uint32_t)i);
    for (size_t i = reader->thread_from; i < reader->use_count; i++) {
        struct lw_stat_use *use = &reader->uses[i];
        struct lw_stat *stat = &builder->profile->stats[use->stat];
        struct lw_stat_notes *notes = &builder->stat_notes[use->stat];
        if (notes->in_thread)
            add_row(builder, stat, notes, thread);
        use->row = use->has_values ? (uint32_t)stat->thread_count - 1 : LW_NO_INDEX;
        lw_distribution_free(&notes->summary.distribution);
        *notes = (struct lw_stat_notes){.known = notes->known};
    }
    reader->thread_from = reader->use_count;
}

uint32_t lw_stat_reader_stat(const struct lw_stat_reader *reader, uint32_t use)
{
    return use == LW_NO_INDEX ? use : reader->uses[use].stat;
}

void lw_stat_reader_correct(struct lw_stat_reader *reader, uint32_t use, double more)
{
    reader->uses[use].total += more;
}

static void add_total(double *total, double more)
{
    *total = isinf(*total + more) ? NAN : *total + more;
}

/* As in the flat list, time inside a recursive call counts once. */
void lw_stat_reader_end_file(struct lw_builder *builder, struct lw_stat_reader *reader)
{
    for (size_t i = reader->use_count; !builder->out_of_memory && i-- > 0;) {
        const struct lw_stat_use *use = &reader->uses[i];
        struct lw_stat *stat = &builder->profile->stats[use->stat];
        double total = use->inner_total > 0 ? fmax(use->total, use->inner_total) : use->total;
        if (use->outer != LW_NO_INDEX) {
            struct lw_stat_use *outer = &reader->uses[use->outer];
            outer->inner_total += total;
            outer->row = outer->row == LW_NO_INDEX ? use->row : outer->row;
        } else if (use->row != LW_NO_INDEX) {
            add_total(&stat->summary.total, total);
            add_total(&stat->threads[use->row].spread.total, total);
        }
        double nested = use->outer == LW_NO_INDEX ? use->total - total : use->total;
        if (use->row != LW_NO_INDEX) {
            stat->summary.nested += nested;
            stat->threads[use->row].spread.nested += nested;
        }
    }
    free(reader->uses);
    *reader = (struct lw_stat_reader){0};
}
