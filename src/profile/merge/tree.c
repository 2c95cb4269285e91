#include "profile/merge/tree.h"

#include "profile/merge/places.h"

#include <math.h>
#include <stdlib.h>

/* Until they are reordered, a parent always stands before its children. */
struct slot {
    double first_call_ns;
    uint32_t index;
};

struct place {
    uint32_t size; /* Of its subtree, without empty scopes. */
    uint32_t position, next_child;
};

static void settle_self_times(struct lw_builder *builder)
{
    struct lw_scope *scopes = builder->profile->scopes;
    for (size_t i = builder->profile->scope_count; i-- > 0;) {
        struct lw_scope *scope = &scopes[i];
        double inside_open = builder->scope_notes[i].inside_open_ns;
        /* Here `self_ns` holds the children's time, taken away from zero. */
        bool shares_open_call = scope->self_ns < 0 && inside_open > 0 && scope->time.count > 0;
        scope->self_estimated |=
            scope->time.estimated || shares_open_call || lw_scope_is_adjusted(scope);
        scope->self_ns = fmax(lw_scope_total_ns(scope) + fmin(scope->self_ns + inside_open, 0), 0);
        if (scope->parent != LW_NO_INDEX) {
            scopes[scope->parent].self_ns -= lw_scope_total_ns(scope) + scope->open_ns;
            scopes[scope->parent].self_estimated |=
                scope->time.estimated || lw_scope_is_adjusted(scope);
        }
    }
}

static int compare_slots(const void *left, const void *right)
{
    const struct slot *a = left;
    const struct slot *b = right;
    if (a->first_call_ns != b->first_call_ns)
        return a->first_call_ns < b->first_call_ns ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static void measure_subtrees(const struct lapwing_profile *profile, struct place *places)
{
    for (size_t i = profile->scope_count; i-- > 0;) {
        const struct lw_scope *scope = &profile->scopes[i];
        if (places[i].size || scope->time.count || scope->open || scope->stretched_ns > 0)
            places[i].size++;
        if (scope->parent != LW_NO_INDEX)
            places[scope->parent].size += places[i].size;
    }
}

/* Returns how many scopes have a place. */
static uint32_t assign_positions(const struct lapwing_profile *profile, struct slot *slots,
                                 struct place *places)
{
    /* No child sorts before its parent, even if their clocks disagree. */
    for (uint32_t i = 0; i < profile->scope_count; i++) {
        const struct lw_scope *scope = &profile->scopes[i];
        double earliest = scope->parent == LW_NO_INDEX ? 0 : slots[scope->parent].first_call_ns;
        slots[i] = (struct slot){fmax(scope->first_call_ns, earliest), i};
    }
    qsort(slots, profile->scope_count, sizeof *slots, compare_slots);
    uint32_t next_root = 0;
    for (size_t i = 0; i < profile->scope_count; i++) {
        uint32_t parent = profile->scopes[slots[i].index].parent;
        uint32_t *next = parent == LW_NO_INDEX ? &next_root : &places[parent].next_child;
        struct place *place = &places[slots[i].index];
        place->position = *next;
        place->next_child = *next + 1;
        *next += place->size;
    }
    return next_root;
}

static void follow(uint32_t *scope, const struct place *places)
{
    if (*scope != LW_NO_INDEX)
        *scope = places[*scope].size ? places[*scope].position : LW_NO_INDEX;
}

static void move_scopes(struct lapwing_profile *profile, const struct place *places,
                        struct lw_scope *ordered)
{
    for (size_t i = 0; i < profile->scope_count; i++) {
        struct lw_scope *scope = &profile->scopes[i];
        if (scope->parent != LW_NO_INDEX)
            scope->parent = places[scope->parent].position;
        if (places[i].size)
            ordered[places[i].position] = *scope;
    }
    for (size_t i = 0; i < profile->open_stack_count; i++)
        profile->open_stacks[i].scope = places[profile->open_stacks[i].scope].position;
    for (size_t i = 0; i < profile->stacks.count; i++)
        follow(&profile->stacks.list[i].scope, places);
    for (size_t i = 0; i < profile->stacks.present_count; i++)
        follow(&profile->stacks.presents[i].scope, places);
    for (size_t i = 0; i < profile->stacks.scope_function_count; i++)
        follow(&profile->stacks.scope_functions[i].scope, places);
    lw_order_scope_functions(&profile->stacks);
    for (size_t i = 0; i < profile->barrier_count; i++)
        follow(&profile->barriers[i].loss.scope, places);
    for (size_t i = 0; i < profile->device_count; i++)
        for (size_t j = 0; j < profile->devices[i].gap_count; j++)
            follow(&profile->devices[i].gaps[j].scope, places);
}

void lw_order_tree(struct lw_builder *builder)
{
    struct lapwing_profile *profile = builder->profile;
    if (profile->scope_count == 0)
        return;
    struct slot *slots = calloc(profile->scope_count, sizeof *slots);
    struct place *places = calloc(profile->scope_count, sizeof *places);
    struct lw_scope *ordered = calloc(profile->scope_count, sizeof *ordered);
    if (slots && places && ordered) {
        measure_subtrees(profile, places);
        uint32_t count = assign_positions(profile, slots, places);
        move_scopes(profile, places, ordered);
        free(profile->scopes);
        profile->scopes = ordered;
        profile->scope_count = count;
    } else {
        free(ordered);
        builder->out_of_memory = true;
    }
    free(slots);
    free(places);
}

void lw_finish_tree(struct lw_builder *builder)
{
    settle_self_times(builder);
    lw_order_tree(builder);
}
