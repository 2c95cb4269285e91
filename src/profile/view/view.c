#include "profile/view/view.h"

#include "profile/view/sums.h"

#include <stdlib.h>
#include <string.h>

static bool is_in_range(const lapwing_report_options *asked)
{
    for (size_t i = 0; i < asked->group_count; i++) {
        if (!asked->groups || !asked->groups[i].name || !asked->groups[i].pattern)
            return false;
    }
    return (unsigned)asked->view <= LAPWING_VIEW_SUMMARY &&
           (unsigned)asked->order <= LAPWING_ORDER_COUNT && asked->depth >= 0 &&
           asked->min_share >= 0 && asked->min_share <= 1;
}

static bool shows_barriers(const lapwing_report_options *asked)
{
    lapwing_format format = asked->format;
    if (asked->view == LAPWING_VIEW_BARRIERS)
        return true;
    return (format == LAPWING_FORMAT_TEXT || format == LAPWING_FORMAT_MARKDOWN ||
            format == LAPWING_FORMAT_JSON) &&
           (asked->view == LAPWING_VIEW_DEFAULT || asked->view == LAPWING_VIEW_SUMMARY ||
            asked->view == LAPWING_VIEW_STATS);
}

/* An option that the view would ignore is refused. */
static const char *find_conflict(const lapwing_report_options *asked)
{
    lapwing_view view = asked->view;
    bool is_tree =
        view == LAPWING_VIEW_DEFAULT || view == LAPWING_VIEW_TREE || view == LAPWING_VIEW_SUMS;
    bool has_depth = is_tree || view == LAPWING_VIEW_RANKS;
    bool of_scopes = has_depth || view == LAPWING_VIEW_FLAT || view == LAPWING_VIEW_GROUPS;
    if ((asked->group_count > 0) != (view == LAPWING_VIEW_GROUPS))
        return asked->group_count ? "only the groups view takes groups"
                                  : "the groups view needs at least one group";
    bool of_sets = view == LAPWING_VIEW_STATS || view == LAPWING_VIEW_BARRIERS;
    if ((asked->set || asked->stat) && !of_sets)
        return "only the stats and barriers views can show one set or one stat";
    if (asked->per_thread && view != LAPWING_VIEW_STATS)
        return "only the stats view can show each thread";
    if (asked->worst && !shows_barriers(asked))
        return "only a report that shows barriers can list their worst participants";
    if (asked->depth && !has_depth)
        return "only the tree, the sums and the ranks have a depth";
    if ((asked->order || asked->min_share > 0) && !of_scopes)
        return "only scopes can be sorted, or filtered by share";
    if (asked->format == LAPWING_FORMAT_FOLDED && !is_tree)
        return "folded stacks show only the tree or the sums";
    if (asked->format == LAPWING_FORMAT_GBENCH &&
        (view || asked->order || asked->depth || asked->min_share > 0))
        return "gbench lists the runs of phases, and has no views, order or filters";
    if (asked->format == LAPWING_FORMAT_PROMETHEUS &&
        (view || asked->order || asked->min_share > 0))
        return "metrics have no views, order or shares: only a depth applies to them";
    bool is_trace =
        asked->format == LAPWING_FORMAT_CHROME || asked->format == LAPWING_FORMAT_PERFETTO;
    if (is_trace && (view || asked->order || asked->depth || asked->min_share > 0))
        return "a trace has no views, order or filters";
    return NULL;
}

const char *lw_view_settle(lapwing_report_options *asked)
{
    if (!is_in_range(asked))
        return "an option is out of range";
    if (!asked->view && asked->group_count > 0)
        asked->view = LAPWING_VIEW_GROUPS;
    if (!asked->view && asked->worst && asked->format == LAPWING_FORMAT_CSV)
        asked->view = LAPWING_VIEW_BARRIERS;
    if (!asked->view && (asked->set || asked->stat || asked->per_thread))
        asked->view = LAPWING_VIEW_STATS;
    const char *conflict = find_conflict(asked);
    if (asked->view == LAPWING_VIEW_SUMMARY && asked->format != LAPWING_FORMAT_CSV)
        asked->view = LAPWING_VIEW_DEFAULT;
    return conflict;
}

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
