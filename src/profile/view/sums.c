#include "profile/view/sums.h"

#include "base/string_pool.h"

#include <stdlib.h>

struct summing {
    struct lapwing_profile *sums;
    struct lw_index by_parent_and_name;
    uint32_t *inside; /* For each scope, the sum that its children go under. */
};

static uint32_t place_sum(struct summing *summing, uint32_t parent, const char *name)
{
    struct lapwing_profile *sums = summing->sums;
    uint64_t key = (uint64_t)parent << 32 | lw_strings_id(name);
    uint32_t at = lw_index_get_or_put(&summing->by_parent_and_name, key, sums->scope_count);
    if (at == sums->scope_count) {
        uint32_t depth = parent == LW_NO_INDEX ? 0 : sums->scopes[parent].depth + 1;
        sums->scopes[sums->scope_count++] =
            (struct lw_scope){.name = name, .parent = parent, .depth = depth};
    }
    return at;
}

/* A lap's own time goes to the scope around it, or if there is none to a row for its step. */
static bool add_scope(struct summing *summing, const struct lw_cost *cost, size_t index)
{
    const struct lw_scope *scope = cost->scope;
    uint32_t parent = scope->parent == LW_NO_INDEX ? LW_NO_INDEX : summing->inside[scope->parent];
    bool has_row = !scope->step || parent == LW_NO_INDEX;
    uint32_t at = has_row ? place_sum(summing, parent, lw_scope_flat_name(scope)) : parent;
    if (at == LW_NO_INDEX)
        return false;
    summing->inside[index] = scope->step ? parent : at;
    struct lw_scope *sum = &summing->sums->scopes[at];
    sum->self_ns += cost->self_ns;
    sum->device_self_ns += scope->device_self_ns;
    sum->self_estimated |= scope->self_estimated;
    if (!scope->step) {
        sum->stretched_ns += scope->stretched_ns;
        sum->shared_ns += scope->shared_ns;
    }
    if (has_row) {
        sum->time.count += scope->time.count;
        sum->time.estimated |= scope->time.estimated;
        sum->open += scope->open;
    }
    return true;
}

bool lw_sums_compute(const struct lapwing_profile *profile, const struct lw_costs *costs,
                     struct lapwing_profile *sums)
{
    *sums =
        (struct lapwing_profile){.scopes = calloc(profile->scope_count + 1, sizeof *sums->scopes)};
    struct summing summing = {sums, {0}, calloc(profile->scope_count + 1, sizeof *summing.inside)};
    bool whole = sums->scopes && summing.inside;
    for (size_t i = 0; whole && i < profile->scope_count; i++)
        whole = add_scope(&summing, &costs->paths[i], i);
    for (size_t i = sums->scope_count; whole && i-- > 0;) {
        struct lw_scope *sum = &sums->scopes[i];
        sum->time.total += sum->self_ns;
        sum->device_ns += sum->device_self_ns;
        if (sum->parent != LW_NO_INDEX) {
            sums->scopes[sum->parent].time.total += sum->time.total;
            sums->scopes[sum->parent].device_ns += sum->device_ns;
        }
        sum->time.total -= sum->stretched_ns - sum->shared_ns;
    }
    lw_index_free(&summing.by_parent_and_name);
    free(summing.inside);
    return whole;
}
