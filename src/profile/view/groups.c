#include "profile/view/groups.h"

#include "os/os.h"

#include <stdlib.h>
#include <string.h>

static const char others[] = "others";

static uint32_t find_group(const struct lw_groups *groups, const char *name)
{
    uint32_t at = 0;
    while (at < groups->count && strcmp(groups->list[at].name, name) != 0)
        at++;
    return at;
}

static void list_groups(const lapwing_report_options *asked, struct lw_groups *groups)
{
    for (size_t i = 0; i < asked->group_count; i++) {
        const char *name = asked->groups[i].name;
        if (strcmp(name, others) != 0 && find_group(groups, name) == groups->count)
            groups->list[groups->count++].name = name;
    }
    groups->list[groups->count++].name = others;
}

static const char *group_name_of(const lapwing_report_options *asked, const char *name)
{
    for (size_t i = 0; i < asked->group_count; i++) {
        if (lw_os_wildcard_matches(asked->groups[i].pattern, name))
            return asked->groups[i].name;
    }
    return others;
}

/* A named set has a table of its own, so its stats are here only if a pattern asks for them. */
static void list_names(const struct lapwing_profile *profile, const struct lw_costs *costs,
                       const lapwing_report_options *asked, struct lw_groups *groups)
{
    struct lw_cost *names = groups->costs.names;
    for (size_t i = 0; i < profile->flat_count; i++) {
        names[groups->name_count] = costs->names[i];
        lw_added_join(&groups->added, &names[groups->name_count++]);
    }
    groups->costs.whole_ns = costs->whole_ns;
    groups->costs.device_ns = costs->device_ns;
    for (size_t i = 0; i < groups->added.count; i++) {
        const struct lw_added *added = &groups->added.list[i];
        const struct lw_scope *scope = &added->scope;
        bool is_new = !added->is_joined && scope->time.count &&
                      (added->is_global || group_name_of(asked, scope->name) != others);
        if (is_new)
            names[groups->name_count++] =
                (struct lw_cost){scope, scope->self_ns, scope->self_ns, {0}};
        if (is_new || added->is_joined)
            groups->costs.whole_ns += scope->self_ns;
    }
}

/* Returns how many members are shown. */
static size_t fill_groups(const lapwing_report_options *asked, struct lw_groups *groups)
{
    const struct lw_costs *costs = &groups->costs;
    lapwing_order order = asked->order ? asked->order : LAPWING_ORDER_SELF;
    size_t shown = 0;
    for (uint32_t i = 0; i < groups->name_count; i++) {
        const struct lw_cost *cost = &costs->names[i];
        uint32_t at = find_group(groups, group_name_of(asked, cost->scope->name));
        struct lw_group *group = &groups->list[at];
        group->count += cost->scope->time.count;
        group->open += cost->scope->open;
        group->self_ns += cost->self_ns;
        group->estimated |= cost->scope->self_estimated;
        if (lw_cost_weight(costs, cost, LW_BY_SELF) < asked->min_share) {
            group->hidden++;
            group->hidden_ns += cost->self_ns;
            group->hidden_device_ns += cost->scope->device_self_ns;
        } else {
            group->member_count++;
            groups->members[shown++] = (struct lw_ranked){at, i, lw_cost_key(cost, order)};
        }
    }
    return shown;
}

static int by_self_time(const void *left, const void *right)
{
    const struct lw_group *a = left, *b = right;
    return a->self_ns == b->self_ns ? strcmp(a->name, b->name) : a->self_ns > b->self_ns ? -1 : 1;
}

static int by_count(const void *left, const void *right)
{
    const struct lw_group *a = left, *b = right;
    return a->count == b->count ? by_self_time(a, b) : a->count > b->count ? -1 : 1;
}

bool lw_groups_gather(const struct lapwing_profile *profile, const struct lw_costs *costs,
                      const lapwing_report_options *asked, struct lw_groups *groups)
{
    size_t room = profile->flat_count + profile->stat_count + 1;
    *groups = (struct lw_groups){.list = calloc(asked->group_count + 1, sizeof *groups->list),
                                 .members = calloc(room, sizeof *groups->members),
                                 .costs.names = calloc(room, sizeof *groups->costs.names)};
    if (!groups->list || !groups->members || !groups->costs.names ||
        (asked->group_count && !lw_added_gather(profile, &groups->added)))
        return false;
    list_names(profile, costs, asked, groups);
    return true;
}

void lw_groups_fill(const lapwing_report_options *asked, struct lw_groups *groups)
{
    list_groups(asked, groups);
    lw_ranked_sort(groups->members, fill_groups(asked, groups));

    struct lw_ranked *next = groups->members;
    for (size_t i = 0; i < groups->count; next += groups->list[i++].member_count)
        groups->list[i].members = next;
    if (asked->order != LAPWING_ORDER_DEFAULT)
        qsort(groups->list, groups->count - 1, sizeof *groups->list,
              asked->order == LAPWING_ORDER_COUNT ? by_count : by_self_time);
}

void lw_groups_free(struct lw_groups *groups)
{
    free(groups->list);
    free(groups->members);
    lw_costs_free(&groups->costs);
    lw_added_free(&groups->added);
}
