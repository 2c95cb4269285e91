#include "profile/view/view.h"

#include "profile/view/sums.h"

#include <stdlib.h>
#include <string.h>

bool lw_view_compute(const struct lapwing_profile *profile, const lapwing_report_options *asked,
                     bool abridge, struct lw_view *view)
{
    static const lapwing_report_options unfiltered = {0};
    bool is_tree = asked->view == LAPWING_VIEW_RANKS || asked->view == LAPWING_VIEW_DEFAULT ||
                   asked->view == LAPWING_VIEW_TREE;
    *view = (struct lw_view){0};
    if (!lw_costs_compute(profile, &view->costs) ||
        !lw_outline_choose(profile, &view->costs, is_tree ? asked : &unfiltered, abridge,
                           &view->outline))
        return false;
    if (asked->view == LAPWING_VIEW_FLAT || asked->view == LAPWING_VIEW_GROUPS)
        return lw_groups_compute(profile, &view->costs, asked, &view->groups);
    if (asked->view != LAPWING_VIEW_SUMS)
        return true;
    return lw_sums_compute(profile, &view->costs, &view->sums) &&
           lw_costs_compute(&view->sums, &view->sum_costs) &&
           lw_outline_choose(&view->sums, &view->sum_costs, asked, false, &view->sum_outline);
}

void lw_view_free(struct lw_view *view)
{
    lw_costs_free(&view->costs);
    lw_outline_free(&view->outline);
    free(view->sums.scopes);
    lw_costs_free(&view->sum_costs);
    lw_outline_free(&view->sum_outline);
    lw_groups_free(&view->groups);
}

struct lw_scope_tree lw_view_tree(const struct lw_view *view, const struct lapwing_profile *profile,
                                  const lapwing_report_options *asked)
{
    if (asked->view == LAPWING_VIEW_SUMS)
        return (struct lw_scope_tree){view->sums.scopes, &view->sum_costs, &view->sum_outline};
    return (struct lw_scope_tree){profile->scopes, &view->costs, &view->outline};
}

static bool is_asked_for(const lapwing_report_options *asked, const char *set, const char *name)
{
    if (asked->stat && strcmp(name, asked->stat) != 0)
        return false;
    return asked->set ? strcmp(set, asked->set) == 0 : !asked->stat || !*set;
}

bool lw_view_has_stat(const lapwing_report_options *asked, const struct lw_stat *stat)
{
    if (stat->only_scopes && asked->view != LAPWING_VIEW_STATS)
        return false;
    return !lw_stat_is_empty(stat) && is_asked_for(asked, stat->set, stat->name);
}

bool lw_view_has_barrier(const lapwing_report_options *asked, const struct lw_barrier *barrier)
{
    return is_asked_for(asked, barrier->set, barrier->name);
}

size_t lw_view_participants(const lapwing_report_options *asked, const struct lw_barrier *barrier,
                            size_t by_default)
{
    size_t wanted = asked->worst ? asked->worst : by_default;
    return wanted < barrier->participant_count ? wanted : barrier->participant_count;
}

bool lw_view_shows_scope_stats(const lapwing_report_options *asked)
{
    return asked->view == LAPWING_VIEW_STATS || asked->set || asked->stat || asked->per_thread;
}

bool lw_view_stat_exists(const struct lapwing_profile *profile, const lapwing_report_options *asked)
{
    bool is_named = asked->stat || (asked->set && *asked->set);
    return !is_named || lw_profile_was_off(profile) ||
           lw_profile_find_stat(profile, asked->set, asked->stat) ||
           lw_profile_find_barrier(profile, asked->set, asked->stat);
}
