#include "profile/merge/sides.h"

#include "profile/builder/scopes.h"
#include "profile/merge/devices.h"
#include "profile/merge/flat.h"
#include "profile/merge/tree.h"

#include <stdlib.h>

/* Of the time in which workers ran, the least that main threads must spend in scopes to lead. */
#define LEAST_MAIN_COVER 0.25

static void finish_tree(struct lw_builder *builder, enum lw_side side)
{
    size_t count = builder->profile->scope_count;
    struct lapwing_profile part = lw_profile_of_side(builder->profile, side);
    struct lw_builder own = {.profile = &part,
                             .scope_notes = calloc(count + 1, sizeof *own.scope_notes)};
    part.scopes = calloc(count + 1, sizeof *part.scopes);
    own.out_of_memory = !own.scope_notes || !part.scopes;
    for (; !own.out_of_memory && part.scope_count < count; part.scope_count++) {
        struct lw_scope_part copy = lw_copy_scope_part(builder, (uint32_t)part.scope_count, side);
        part.scopes[part.scope_count] = copy.scope;
        own.scope_notes[part.scope_count].inside_open_ns = copy.inside_open_ns;
    }
    if (!own.out_of_memory) {
        lw_finish_tree(&own);
        lw_sum_device_times(&part);
    }
    builder->profile->sides.of[side].threads = builder->side_threads[side];
    lw_side_take_lists(&builder->profile->sides.of[side], &part);
    builder->out_of_memory |= own.out_of_memory;
    free(own.scope_notes);
}

struct extent {
    double whole_ns, first_call_ns;
};

static struct extent measure(const struct lw_side_scopes *side)
{
    struct extent extent = {0, NAN};
    for (size_t i = 0; i < side->scope_count; i++) {
        const struct lw_scope *scope = &side->scopes[i];
        if (scope->depth > 0)
            continue;
        extent.whole_ns += lw_scope_total_ns(scope) + scope->open_ns;
        extent.first_call_ns = fmin(extent.first_call_ns, scope->first_call_ns);
    }
    return extent;
}

/* Summed over the programs, as the main threads' time is. A worker may outlive its program. */
static double time_with_workers(const struct lw_builder *builder, double since_ns)
{
    double of_programs = 0, longest_worker = 0;
    for (size_t i = 0; i < builder->profile->process_count; i++) {
        const struct lw_process_notes *notes = &builder->process_notes[i];
        if (!(builder->profile->processes[i].scopes_ns > 0))
            continue;
        double ns =
            fmax(notes->family_recorded_until_ns - fmax(notes->recorded_from_ns, since_ns), 0);
        if (notes->is_worker)
            longest_worker = fmax(longest_worker, ns);
        else
            of_programs += ns;
    }
    return fmax(of_programs, longest_worker);
}

void lw_finish_side_trees(struct lw_builder *builder)
{
    struct lw_sides *sides = &builder->profile->sides;
    if (builder->skips_sides || !builder->side_threads[LW_MAIN] ||
        !builder->side_threads[LW_WORKERS])
        return;
    finish_tree(builder, LW_MAIN);
    finish_tree(builder, LW_WORKERS);
    if (builder->out_of_memory || !sides->of[LW_MAIN].scope_count ||
        !sides->of[LW_WORKERS].scope_count) {
        lw_profile_drop_sides(builder->profile);
        return;
    }
    struct extent workers = measure(&sides->of[LW_WORKERS]);
    double busy_ns = fmin(workers.whole_ns, time_with_workers(builder, workers.first_call_ns));
    sides->are_apart = true;
    sides->workers_lead = measure(&sides->of[LW_MAIN]).whole_ns < LEAST_MAIN_COVER * busy_ns;
}

void lw_finish_side_flats(struct lw_builder *builder)
{
    for (enum lw_side side = LW_MAIN; side < LW_SIDES; side++) {
        struct lapwing_profile part = lw_profile_of_side(builder->profile, side);
        struct lw_builder own = {.profile = &part};
        lw_finish_flat(&own);
        lw_side_take_lists(&builder->profile->sides.of[side], &part);
        builder->out_of_memory |= own.out_of_memory;
    }
}
