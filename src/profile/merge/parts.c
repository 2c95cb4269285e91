#include "profile/merge/parts.h"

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
        *part = (struct lw_scope_part){.scope = scope, .process = builder->process, .p99_ns = NAN};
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

void lw_note_open_part(struct lw_builder *builder, uint32_t scope, uint64_t calls, double open_ns)
{
    uint32_t parent = builder->profile->scopes[scope].parent;
    struct lw_scope_part *part = calls || open_ns != 0 ? find_part(builder, scope) : NULL;
    if (!part)
        return;
    part->open += (uint32_t)calls;
    part->total_ns += open_ns;
    part->open_self_ns += open_ns;
    if (parent != LW_NO_INDEX && (part = find_part(builder, parent)))
        part->open_self_ns -= open_ns;
}

void lw_note_first_part(struct lw_builder *builder, uint32_t scope, const struct lw_calls *calls,
                        double in_callers_first_ns)
{
    uint32_t parent = builder->profile->scopes[scope].parent;
    struct lw_scope_part *part = find_part(builder, scope);
    if (!part)
        return;
    part->first_count += (uint32_t)fmin(calls->first_count, UINT32_MAX);
    part->warm_count += (uint32_t)fmin(calls->warm_count, UINT32_MAX);
    part->first_total_ns += (float)calls->first_total;
    part->first_self_ns += (float)calls->first_total;
    if (parent != LW_NO_INDEX && (part = find_part(builder, parent)))
        part->first_self_ns -= (float)in_callers_first_ns;
}

struct lw_part *lw_note_sample_part(struct lw_builder *builder, enum lw_part_kind kind,
                                    uint32_t row, const struct lw_calls *calls)
{
    struct lw_part *part = LW_BUILDER_PUSH(builder, builder->parts, builder->part_count);
    if (part)
        *part = (struct lw_part){.kind = kind,
                                 .row = row,
                                 .process = builder->process,
                                 .count = (uint64_t)fmin(calls->count, 0x1p63),
                                 .calls = *calls};
    return part;
}

int lw_part_order(const void *left, const void *right)
{
    const struct lw_part *a = left;
    const struct lw_part *b = right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    return (a->started_ns > b->started_ns) - (a->started_ns < b->started_ns);
}

static double take_p99(struct lw_distribution *later)
{
    double p99 = lw_distribution_quantile(later, 0.99);
    lw_distribution_free(later);
    return p99;
}

/* Each thread has added a part of its own, and the process keeps one. */
static void close_sample_parts(struct lw_builder *builder, size_t first)
{
    struct lw_part *parts = builder->parts;
    size_t kept = first;
    qsort(parts + first, builder->part_count - first, sizeof *parts, lw_part_order);
    for (size_t from = first, next; from < builder->part_count; from = next) {
        struct lw_part sum = parts[from];
        for (next = from + 1; next < builder->part_count && !lw_part_order(&sum, &parts[next]);
             next++) {
            sum.count += parts[next].count;
            lw_calls_add(&sum.calls, &parts[next].calls);
            builder->out_of_memory |= !lw_distribution_merge(&sum.later, &parts[next].later);
            lw_distribution_free(&parts[next].later);
        }
        sum.calls.p99 = take_p99(&sum.later);
        parts[kept++] = sum;
    }
    builder->part_count = kept;
}

void lw_close_scope_part(struct lw_builder *builder, uint32_t scope)
{
    struct lw_distribution *later = &builder->scope_notes[scope].later;
    struct lw_scope_part *part = later->bins ? find_part(builder, scope) : NULL;
    double p99 = take_p99(later);
    if (part)
        part->p99_ns = fmaxf(part->p99_ns, (float)p99);
}

void lw_close_parts(struct lw_builder *builder, size_t first_part)
{
    for (size_t i = builder->scope_part_count;
         i-- > 0 && builder->scope_parts[i].process == builder->process;)
        lw_close_scope_part(builder, builder->scope_parts[i].scope);
    if (builder->part_count > first_part)
        close_sample_parts(builder, first_part);
}

struct lw_calls lw_scope_part_calls(const struct lw_scope_part *part)
{
    double self = fmax(part->self_ns + part->open_self_ns, 0);
    return (struct lw_calls){.count = (double)part->count + part->open,
                             .total = part->total_ns,
                             .self = self,
                             .first_count = part->first_count,
                             .first_total = fmin(part->first_total_ns, part->total_ns),
                             .first_self = fmin(fmaxf(part->first_self_ns, 0), self),
                             .p99 = part->p99_ns,
                             .warm_count = part->warm_count};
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
