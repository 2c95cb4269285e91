#include "profile/view/added.h"

#include "base/array.h"

#include <math.h>
#include <stdlib.h>

/* The profile keeps each string once, so a name's address is its key. */
static struct lw_added *find(const struct lw_added_names *added, const char *name)
{
    uint32_t at = lw_index_get(&added->by_name, (uintptr_t)name);
    return at == LW_NO_INDEX ? NULL : &added->list[at];
}

static bool add_stat(struct lw_added_names *added, const struct lw_stat *stat)
{
    uint32_t at = lw_index_get_or_put(&added->by_name, (uintptr_t)stat->name, added->count);
    if (at == added->count && !LW_PUSH(added->list, added->count))
        return false;
    if (at == LW_NO_INDEX)
        return false;
    struct lw_added *name = &added->list[at];
    name->scope.name = stat->name;
    name->scope.time.count += stat->added;
    name->scope.self_ns += stat->added_ns;
    name->is_global |= !*stat->set;
    return true;
}

/* A timer's duration may have begun before its scope, and that part cannot be told from the rest.
 */
static void leave_out_timers(struct lw_scope *added, const struct lw_scope *scope)
{
    bool has_others = added->time.count > scope->timer_calls;
    added->time.count = has_others ? added->time.count - scope->timer_calls : 0;
    added->self_ns = has_others ? fmax(added->self_ns - scope->timer_ns, 0) : 0;
    added->self_estimated = has_others;
}

bool lw_added_gather(const struct lapwing_profile *profile, struct lw_added_names *added)
{
    *added = (struct lw_added_names){0};
    for (size_t i = 0; i < profile->stat_count; i++)
        if (profile->stats[i].added && !add_stat(added, &profile->stats[i]))
            return false;
    for (size_t i = 0; i < profile->flat_count; i++) {
        const struct lw_scope *scope = &profile->flat[i];
        struct lw_added *name = scope->timer_calls ? find(added, scope->name) : NULL;
        if (name)
            leave_out_timers(&name->scope, scope);
    }
    return true;
}

void lw_added_join(struct lw_added_names *added, struct lw_cost *cost)
{
    struct lw_added *name = cost->scope->candidate ? NULL : find(added, cost->scope->name);
    if (!name)
        return;
    name->is_joined = true;
    name->scope.time.count += cost->scope->time.count;
    name->scope.open = cost->scope->open;
    name->scope.self_estimated |= cost->scope->self_estimated;
    *cost = (struct lw_cost){&name->scope,
                             cost->total_ns + name->scope.self_ns,
                             cost->self_ns + name->scope.self_ns,
                             {0}};
}

void lw_added_free(struct lw_added_names *added)
{
    free(added->list);
    lw_index_free(&added->by_name);
}
