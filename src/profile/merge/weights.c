#include "profile/merge/weights.h"

#include "profile/builder/subtotals.h"

#include <math.h>
#include <stdlib.h>

static int compare_stretches(const void *left, const void *right)
{
    const struct lw_stretch *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    return (a->from > b->from) - (a->from < b->from);
}

struct lw_stretch *lw_stretches_list(struct lw_builder *builder, size_t *count)
{
    struct lw_stretch *stretches = NULL;
    *count = 0;
    for (size_t from = 0, to = 0; from < builder->scope_subtotal_count; from = to) {
        uint32_t process = builder->scope_subtotals[from].process;
        while (to < builder->scope_subtotal_count &&
               builder->scope_subtotals[to].process == process)
            to++;
        struct lw_stretch *added = LW_BUILDER_PUSH(builder, stretches, *count);
        if (added)
            *added = (struct lw_stretch){builder->process_notes[process].rank, process, from, to};
    }
    if (stretches)
        qsort(stretches, *count, sizeof *stretches, compare_stretches);
    return stretches;
}

bool lw_scale_init(struct lw_scale *scale, struct lw_builder *builder)
{
    size_t room = builder->profile->scope_count + 1;
    *scale = (struct lw_scale){.weights = calloc(room, sizeof *scale->weights),
                               .listed = calloc(room, sizeof *scale->listed)};
    builder->out_of_memory |= !scale->weights || !scale->listed;
    return scale->weights && scale->listed;
}

void lw_scale_free(struct lw_scale *scale)
{
    free(scale->weights);
    free(scale->listed);
}

static void add_subtotal(struct lw_scale *scale, const struct lw_scope_subtotal *subtotal)
{
    struct lw_weight *weight = &scale->weights[subtotal->scope];
    if (!weight->is_listed)
        scale->listed[scale->listed_count++] = subtotal->scope;
    weight->is_listed = true;
    weight->ran |= subtotal->count || subtotal->total_ns > 0;
    weight->total_ns += isfinite(subtotal->total_ns) ? subtotal->total_ns - subtotal->shared_ns : 0;
}

/* A thread's paths are read parents first, and so are listed in that order. */
void lw_scale_weigh(struct lw_scale *scale, const struct lw_builder *builder,
                    const struct lw_stretch *stretches, size_t count)
{
    while (scale->listed_count)
        scale->weights[scale->listed[--scale->listed_count]] = (struct lw_weight){0};
    scale->whole_ns = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t at = stretches[i].from; at < stretches[i].to; at++)
            add_subtotal(scale, &builder->scope_subtotals[at]);
    for (size_t i = scale->listed_count; i-- > 0;) {
        struct lw_weight *weight = &scale->weights[scale->listed[i]];
        uint32_t parent = builder->profile->scopes[scale->listed[i]].parent;
        if (weight->total_ns < weight->children_ns)
            weight->total_ns = weight->children_ns;
        if (parent == LW_NO_INDEX) {
            scale->whole_ns += weight->total_ns;
        } else {
            scale->weights[parent].children_ns += weight->total_ns;
            scale->weights[parent].ran |= weight->ran;
        }
    }
}
