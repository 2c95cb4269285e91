#include "profile/view/costs.h"

#include "base/string_pool.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double or_zero(double ns)
{
    return isfinite(ns) && ns > 0 ? ns : 0;
}

static double own_total(const struct lw_scope *scope)
{
    return or_zero(lw_scope_total_ns(scope)) + or_zero(scope->open_ns);
}

/* Backwards, so that `total_ns` has gathered a path's children by the time it is reached. */
static void weigh_paths(const struct lapwing_profile *profile, struct lw_costs *costs)
{
    for (size_t i = profile->scope_count; i-- > 0;) {
        const struct lw_scope *scope = &profile->scopes[i];
        struct lw_cost *cost = &costs->paths[i];
        double children_ns = cost->total_ns;
        cost->scope = scope;
        cost->total_ns = fmax(own_total(scope), children_ns);
        cost->self_ns = or_zero(scope->self_ns);
        if (scope->open > 0)
            cost->self_ns = fmax(cost->self_ns, cost->total_ns - children_ns);
        costs->device_ns += or_zero(scope->device_self_ns);
        if (scope->parent == LW_NO_INDEX)
            costs->whole_ns += cost->total_ns;
        else
            costs->paths[scope->parent].total_ns += cost->total_ns;
    }
}

static int by_name(const void *left, const void *right)
{
    const struct lw_cost *a = left, *b = right;
    const char *owner_a = a->scope->candidate, *owner_b = b->scope->candidate;
    int order = strcmp(a->scope->name, b->scope->name);
    if (order || owner_a == owner_b)
        return order;
    return owner_a && owner_b ? strcmp(owner_a, owner_b) : owner_a ? 1 : -1;
}

static int by_self_time(const void *left, const void *right)
{
    const struct lw_cost *a = left, *b = right;
    if (a->self_ns != b->self_ns)
        return a->self_ns > b->self_ns ? -1 : 1;
    return (a->scope > b->scope) - (a->scope < b->scope);
}

static void weigh_names(const struct lapwing_profile *profile, struct lw_costs *costs)
{
    size_t count = profile->flat_count;
    for (size_t i = 0; i < count; i++) {
        const struct lw_scope *scope = &profile->flat[i];
        costs->names[i] = (struct lw_cost){scope, own_total(scope), or_zero(scope->self_ns), {0}};
    }
    qsort(costs->names, count, sizeof *costs->names, by_name);
    const char *rival = NULL;
    for (size_t i = 0; i < profile->scope_count; i++) {
        const struct lw_cost *path = &costs->paths[i];
        if (profile->scopes[i].depth == 0)
            rival = lw_profile_rival(profile, profile->scopes[i].name);
        if (profile->scopes[i].open == 0)
            continue;
        const struct lw_scope *scope = path->scope;
        const struct lw_cost key = {&(struct lw_scope){.name = lw_scope_flat_name(scope),
                                                       .candidate = scope->depth ? rival : NULL},
                                    0,
                                    0,
                                    {0}};
        struct lw_cost *name = bsearch(&key, costs->names, count, sizeof *name, by_name);
        if (!name)
            continue;
        name->self_ns += path->self_ns - or_zero(path->scope->self_ns);
        name->total_ns = fmax(name->total_ns, fmax(path->total_ns, name->self_ns));
    }
    qsort(costs->names, count, sizeof *costs->names, by_self_time);
}

bool lw_costs_compute(const struct lapwing_profile *profile, struct lw_costs *costs)
{
    *costs = (struct lw_costs){.paths = calloc(profile->scope_count + 1, sizeof *costs->paths),
                               .names = calloc(profile->flat_count + 1, sizeof *costs->names)};
    if (!costs->paths || !costs->names)
        return false;
    weigh_paths(profile, costs);
    weigh_names(profile, costs);
    return true;
}

void lw_costs_free(struct lw_costs *costs)
{
    free(costs->paths);
    free(costs->names);
}

double lw_costs_share(const struct lw_costs *costs, double ns)
{
    return costs->whole_ns > 0 ? fmin(ns / costs->whole_ns, 1) : 0;
}

static uint64_t key_of(uint32_t owner, const struct lw_scope *scope)
{
    return (uint64_t)owner << 32 | lw_strings_id(scope->name);
}

bool lw_costs_link_paths(struct lw_costs *costs, size_t count, enum lw_side side,
                         const struct lw_costs *own, size_t own_count)
{
    struct lw_index places = {0};
    bool whole = true;
    for (size_t i = 0; whole && i < own_count; i++) {
        const struct lw_scope *scope = own->paths[i].scope;
        whole = lw_index_get_or_put(&places, key_of(scope->parent, scope), i) != LW_NO_INDEX;
    }
    for (size_t i = 0; whole && i < count; i++) {
        const struct lw_scope *scope = costs->paths[i].scope;
        const struct lw_cost *parent =
            scope->depth ? costs->paths[scope->parent].sides[side] : NULL;
        if (scope->depth && !parent)
            continue;
        uint32_t owner = parent ? (uint32_t)(parent - own->paths) : LW_NO_INDEX;
        uint32_t at = lw_index_get(&places, key_of(owner, scope));
        costs->paths[i].sides[side] = at == LW_NO_INDEX ? NULL : &own->paths[at];
    }
    costs->sides[side] = own;
    lw_index_free(&places);
    return whole;
}

static uint64_t key_of_name(const struct lw_scope *scope)
{
    return key_of(scope->candidate ? lw_strings_id(scope->candidate) : LW_NO_INDEX, scope);
}

bool lw_costs_link_names(struct lw_costs *costs, size_t count, enum lw_side side,
                         const struct lw_costs *own, size_t own_count)
{
    struct lw_index places = {0};
    bool whole = true;
    for (size_t i = 0; whole && i < own_count; i++)
        whole = lw_index_get_or_put(&places, key_of_name(own->names[i].scope), i) != LW_NO_INDEX;
    for (size_t i = 0; whole && i < count; i++) {
        uint32_t at = lw_index_get(&places, key_of_name(costs->names[i].scope));
        costs->names[i].sides[side] = at == LW_NO_INDEX ? NULL : &own->names[at];
    }
    costs->sides[side] = own;
    lw_index_free(&places);
    return whole;
}

static double share_by(const struct lw_costs *costs, const struct lw_cost *cost,
                       enum lw_measure measure)
{
    return lw_costs_share(costs, measure == LW_BY_SELF ? cost->self_ns : cost->total_ns);
}

double lw_cost_side_share(const struct lw_costs *costs, const struct lw_cost *cost,
                          enum lw_side side, enum lw_measure measure)
{
    return cost->sides[side] ? share_by(costs->sides[side], cost->sides[side], measure) : NAN;
}

static double own_weight(const struct lw_costs *costs, const struct lw_cost *cost,
                         enum lw_measure measure)
{
    double device_ns = measure == LW_BY_SELF ? cost->scope->device_self_ns : cost->scope->device_ns;
    return fmax(share_by(costs, cost, measure),
                costs->device_ns > 0 ? fmin(or_zero(device_ns) / costs->device_ns, 1) : 0);
}

double lw_cost_weight(const struct lw_costs *costs, const struct lw_cost *cost,
                      enum lw_measure measure)
{
    double weight = own_weight(costs, cost, measure);
    for (enum lw_side side = LW_MAIN; side < LW_SIDES; side++)
        if (cost->sides[side])
            weight = fmax(weight, own_weight(costs->sides[side], cost->sides[side], measure));
    return weight;
}

double lw_cost_key(const struct lw_cost *cost, lapwing_order order)
{
    const double keys[] = {[LAPWING_ORDER_TOTAL] = cost->total_ns,
                           [LAPWING_ORDER_SELF] = cost->self_ns,
                           [LAPWING_ORDER_COUNT] = (double)cost->scope->time.count,
                           [LAPWING_ORDER_GPU] = or_zero(cost->scope->device_ns)};
    return keys[order];
}
