#include "profile/parts.h"

#include <math.h>
#include <stdlib.h>

static struct lw_scope_part *find_part(struct lw_builder *builder, uint32_t scope)
{
    size_t *latest = &builder->scope_notes[scope].part_plus_one;
    if (*latest && builder->scope_parts[*latest - 1].process == builder->process)
        return &builder->scope_parts[*latest - 1];
    struct lw_scope_part *part =
        LW_BUILDER_PUSH(builder, builder->scope_parts, builder->scope_part_count);
    if (part) {
        *part = (struct lw_scope_part){.scope = scope, .process = builder->process};
        *latest = builder->scope_part_count;
    }
    return part;
}

void lw_note_scope_part(struct lw_builder *builder, uint32_t scope, const struct lw_summary *calls)
{
    uint32_t parent = builder->profile->scopes[scope].parent;
    struct lw_scope_part *part = find_part(builder, scope);
    if (part) {
        part->count += calls->count;
        part->self_ns += calls->total;
        part->total_ns += calls->total;
    }
    if (parent != LW_NO_INDEX && (part = find_part(builder, parent)))
        part->self_ns -= calls->total;
}

void lw_note_open_part(struct lw_builder *builder, uint32_t scope, double open_ns)
{
    struct lw_scope_part *part = open_ns != 0 ? find_part(builder, scope) : NULL;
    if (part)
        part->total_ns += open_ns;
}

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
    for (size_t from = 0, to = 0; from < builder->scope_part_count; from = to) {
        uint32_t process = builder->scope_parts[from].process;
        while (to < builder->scope_part_count && builder->scope_parts[to].process == process)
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

static void add_part(struct lw_scale *scale, const struct lw_scope_part *part)
{
    struct lw_weight *weight = &scale->weights[part->scope];
    if (!weight->is_listed)
        scale->listed[scale->listed_count++] = part->scope;
    weight->is_listed = true;
    weight->ran |= part->count || part->total_ns > 0;
    weight->total_ns += isfinite(part->total_ns) ? part->total_ns : 0;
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
            add_part(scale, &builder->scope_parts[at]);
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
