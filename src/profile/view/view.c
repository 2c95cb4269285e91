#include "profile/view/view.h"

#include "profile/view/sums.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool has_groups(const lapwing_report_options *asked)
{
    return asked->view == LAPWING_VIEW_FLAT || asked->view == LAPWING_VIEW_GROUPS;
}

static bool weigh(const struct lapwing_profile *profile, const lapwing_report_options *asked,
                  struct lw_view *view)
{
    if (!lw_costs_compute(profile, &view->costs))
        return false;
    if (has_groups(asked))
        return lw_groups_gather(profile, &view->costs, asked, &view->groups);
    return asked->view != LAPWING_VIEW_SUMS ||
           (lw_sums_compute(profile, &view->costs, &view->sums) &&
            lw_costs_compute(&view->sums, &view->sum_costs));
}

static bool choose(const struct lapwing_profile *profile, const lapwing_report_options *asked,
                   enum lw_room room, struct lw_view *view)
{
    static const lapwing_report_options unfiltered = {0};
    bool is_tree = asked->view == LAPWING_VIEW_RANKS || asked->view == LAPWING_VIEW_DEFAULT ||
                   asked->view == LAPWING_VIEW_TREE;
    if (has_groups(asked))
        lw_groups_fill(asked, &view->groups);
    return lw_outline_choose(profile, &view->costs, is_tree ? asked : &unfiltered, room,
                             &view->outline) &&
           (asked->view != LAPWING_VIEW_SUMS ||
            lw_outline_choose(&view->sums, &view->sum_costs, asked, LW_ROOM_FOR_ALL,
                              &view->sum_outline));
}

/* Groups count the durations that were added to stats. */
static bool split_stats(const struct lapwing_profile *profile, enum lw_side side,
                        struct lapwing_profile *part)
{
    part->stat_count = profile->stat_count;
    part->stats = calloc(profile->stat_count + 1, sizeof *part->stats);
    for (size_t i = 0; part->stats && i < profile->stat_count; i++) {
        const struct lw_stat *all = &profile->stats[i];
        uint64_t of_workers = all->workers_added < all->added ? all->workers_added : all->added;
        part->stats[i] = (struct lw_stat){
            .set = all->set,
            .name = all->name,
            .added = side == LW_MAIN ? all->added - of_workers : of_workers,
            .added_ns = side == LW_MAIN ? fmax(all->added_ns - all->workers_added_ns, 0)
                                        : all->workers_added_ns};
    }
    return part->stats;
}

static bool add_side(const struct lapwing_profile *profile, const lapwing_report_options *asked,
                     enum lw_side side, enum lw_room room, struct lw_view *view)
{
    struct lapwing_profile *part = &view->sides[side].profile;
    struct lw_view *own = &view->sides[side].view;
    *part = lw_profile_of_side(profile, side);
    if (room != LW_ROOM_FOR_ALL && side == LW_WORKERS && !profile->sides.workers_lead)
        room = LW_ROOM_BESIDE_TREE;
    return split_stats(profile, side, part) && weigh(part, asked, own) &&
           choose(part, asked, room, own) &&
           lw_costs_link_paths(&view->costs, profile->scope_count, side, &own->costs,
                               part->scope_count) &&
           lw_costs_link_paths(&view->sum_costs, view->sums.scope_count, side, &own->sum_costs,
                               own->sums.scope_count) &&
           lw_costs_link_names(&view->groups.costs, view->groups.name_count, side,
                               &own->groups.costs, own->groups.name_count);
}

bool lw_view_compute(const struct lapwing_profile *profile, const lapwing_report_options *asked,
                     bool abridge, struct lw_view *view)
{
    enum lw_room room = abridge ? LW_ROOM_OF_SUMMARY : LW_ROOM_FOR_ALL;
    *view = (struct lw_view){0};
    if (!weigh(profile, asked, view))
        return false;
    if (profile->sides.are_apart) {
        view->sides = calloc(LW_SIDES, sizeof *view->sides);
        if (!view->sides || !add_side(profile, asked, LW_MAIN, room, view) ||
            !add_side(profile, asked, LW_WORKERS, room, view))
            return false;
    }
    return choose(profile, asked, room, view);
}

static void free_rows(struct lw_view *view)
{
    lw_costs_free(&view->costs);
    lw_outline_free(&view->outline);
    free(view->sums.scopes);
    lw_costs_free(&view->sum_costs);
    lw_outline_free(&view->sum_outline);
    lw_groups_free(&view->groups);
}

void lw_view_free(struct lw_view *view)
{
    for (enum lw_side side = LW_MAIN; view->sides && side < LW_SIDES; side++) {
        free_rows(&view->sides[side].view);
        free(view->sides[side].profile.stats);
    }
    free(view->sides);
    free_rows(view);
}

struct lw_parts lw_view_parts(const struct lw_view *view, const struct lapwing_profile *profile)
{
    struct lw_parts parts = {{{profile, view, LW_SIDES, 0}}, view->sides ? LW_SIDES : 1};
    for (enum lw_side side = LW_MAIN; view->sides && side < LW_SIDES; side++)
        parts.list[side] = (struct lw_part){&view->sides[side].profile, &view->sides[side].view,
                                            side, profile->sides.of[side].threads};
    return parts;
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
