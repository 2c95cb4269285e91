#include "profile/builder/scopes.h"

static void add(struct lw_builder *builder, struct lw_scope *scope, double *inside_open_ns,
                const struct lw_scope_addition *more)
{
    if (more->calls) {
        builder->out_of_memory |= !lw_summary_merge(&scope->time, more->calls);
        scope->first_call_ns = fmin(scope->first_call_ns, more->first_call_ns);
    }
    scope->time.total += more->total_ns;
    scope->open_ns += more->open_ns;
    *inside_open_ns += more->inside_open_ns;
    scope->stretched_ns += more->stretched_ns;
    scope->shared_ns += more->shared_ns;
    scope->timer_ns += more->timer_ns;
    scope->device_self_ns += more->device_self_ns;
    scope->open += more->open;
    scope->running += more->running;
    scope->timer_calls += more->timer_calls;
    scope->launches += more->launches;
    scope->threads += more->threads;
    scope->self_estimated |= more->self_estimated;
}

static void add_all(struct lw_builder *builder, struct lw_scope_part *part,
                    const struct lw_scope *from, double inside_open_ns)
{
    add(builder, &part->scope, &part->inside_open_ns,
        &(struct lw_scope_addition){.calls = &from->time,
                                    .first_call_ns = from->first_call_ns,
                                    .open_ns = from->open_ns,
                                    .inside_open_ns = inside_open_ns,
                                    .stretched_ns = from->stretched_ns,
                                    .shared_ns = from->shared_ns,
                                    .timer_ns = from->timer_ns,
                                    .device_self_ns = from->device_self_ns,
                                    .open = from->open,
                                    .running = from->running,
                                    .timer_calls = from->timer_calls,
                                    .launches = from->launches,
                                    .threads = from->threads,
                                    .self_estimated = from->self_estimated});
}

struct lw_scope_part lw_copy_scope_part(struct lw_builder *builder, uint32_t scope,
                                        enum lw_side side)
{
    const struct lw_scope *whole = &builder->profile->scopes[scope];
    const struct lw_scope_notes *notes = &builder->scope_notes[scope];
    struct lw_scope_part copy = {.scope = {.name = whole->name,
                                           .step = whole->step,
                                           .parent = whole->parent,
                                           .depth = whole->depth,
                                           .first_call_ns = NAN}};
    lw_summary_init(&copy.scope.time);
    if (notes->parts_plus_one) {
        const struct lw_scope_part *part = &builder->scope_parts[notes->parts_plus_one - 1 + side];
        add_all(builder, &copy, &part->scope, part->inside_open_ns);
    } else if (notes->sides & 1U << side) {
        add_all(builder, &copy, whole, notes->inside_open_ns);
    }
    return copy;
}

static void split(struct lw_builder *builder, uint32_t scope)
{
    size_t first = builder->scope_part_count;
    for (enum lw_side side = LW_MAIN; side < LW_SIDES; side++) {
        struct lw_scope_part *part =
            LW_BUILDER_PUSH(builder, builder->scope_parts, builder->scope_part_count);
        if (!part)
            return;
        *part = lw_copy_scope_part(builder, scope, side);
    }
    builder->scope_notes[scope].parts_plus_one = (uint32_t)first + 1;
}

void lw_add_to_scope(struct lw_builder *builder, uint32_t scope, enum lw_side side,
                     const struct lw_scope_addition *more)
{
    struct lw_scope_notes *notes = &builder->scope_notes[scope];
    if (notes->sides && !(notes->sides & 1U << side) && !builder->skips_sides)
        split(builder, scope);
    notes->sides |= (uint8_t)(1U << side);
    add(builder, &builder->profile->scopes[scope], &notes->inside_open_ns, more);
    if (!notes->parts_plus_one)
        return;
    struct lw_scope_part *part = &builder->scope_parts[notes->parts_plus_one - 1 + side];
    add(builder, &part->scope, &part->inside_open_ns, more);
}
