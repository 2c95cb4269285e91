#include "top/tallies.h"

#include <math.h>
#include <stdlib.h>

enum {
    ENOUGH_CALLS = 20 /* Since a reset, to stand for those that it erased. */
};

static bool take(struct top_tallies *tallies, uint32_t path, struct lw_summary *ended,
                 double open_ns)
{
    if (path == LW_NO_INDEX)
        return false;
    tallies->list[tallies->count++] = (struct top_tally){path, *ended, open_ns, NAN, NAN};
    ended->distribution = (struct lw_distribution){0};
    return true;
}

bool top_tallies_take(struct top_tallies *tallies, struct top_paths *paths,
                      struct lapwing_profile *profile)
{
    *tallies = (struct top_tallies){
        .list = calloc(profile->scope_count + profile->stat_count + 1, sizeof *tallies->list)};
    bool fits = tallies->list;
    for (size_t i = 0; fits && i < profile->scope_count; i++) {
        struct lw_scope *scope = &profile->scopes[i];
        uint32_t parent =
            scope->parent == LW_NO_INDEX ? LW_NO_INDEX : tallies->list[scope->parent].path;
        fits = take(tallies, top_paths_place_scope(paths, parent, scope->name), &scope->time,
                    scope->open_ns);
    }
    for (size_t i = 0; fits && i < profile->stat_count; i++) {
        struct lw_stat *stat = &profile->stats[i];
        if (!stat->of_values && !stat->only_scopes)
            fits = take(tallies, top_paths_place_stat(paths, stat->set, stat->name), &stat->summary,
                        0);
    }
    return fits;
}

/* A reset may have been of other names, and a path may since have passed its old count. */
static bool follows_on(const struct lw_summary *now, const struct lw_summary *before)
{
    return now->count >= before->count && !(now->min > before->min) && !(now->max < before->max) &&
           lw_distribution_contains(&now->distribution, &before->distribution);
}

static struct top_work growth(const struct top_tally *now, const struct top_tally *before)
{
    return (struct top_work){
        .calls = fmax((double)now->ended.count - (double)before->ended.count, 0),
        .total_ns = now->ended.total - before->ended.total + now->open_ns - before->open_ns,
        .estimated = now->ended.estimated};
}

/* What came between the earlier reading and the reset is gone. It is taken to have gone at the
 * pace since, or if that rests on few calls, at the pace before. */
static struct top_work across_reset(const struct top_tally *now, const struct top_tally *before,
                                    double since_ns, double interval_ns, double threads)
{
    since_ns = fmin(fmax(since_ns, 1), interval_ns);
    double calls = (double)now->ended.count;
    double inside_ns = fmin(now->ended.total + now->open_ns, since_ns * threads);
    bool by_earlier = calls < ENOUGH_CALLS && !isnan(before->calls_per_ns);
    double lost_ns = interval_ns - since_ns;
    return (struct top_work){
        .calls = calls + lost_ns * (by_earlier ? before->calls_per_ns : calls / since_ns),
        .total_ns =
            inside_ns + lost_ns * (by_earlier ? before->inside_per_ns : inside_ns / since_ns),
        .estimated = true};
}

static struct top_work *newest(struct top_paths *paths, uint32_t path)
{
    return &paths->list[path].intervals[paths->newest];
}

static bool add_tally(struct top_paths *paths, struct top_tally *now,
                      const struct top_tally *before, struct top_gap gap, double threads)
{
    static const struct lw_distribution none;
    double interval_ns = paths->interval_ns[paths->newest];
    bool was_reset = !isnan(gap.since_reset_ns) && !follows_on(&now->ended, &before->ended);
    struct top_work gained =
        was_reset ? across_reset(now, before, gap.since_reset_ns, gap.length_ns, threads)
                  : growth(now, before);
    gained.total_ns = fmax(gained.total_ns, 0); /* A dead process's open calls end early. */
    now->calls_per_ns = gained.calls / gap.length_ns;
    now->inside_per_ns = gained.total_ns / gap.length_ns;

    struct top_work *work = newest(paths, now->path);
    work->calls += now->calls_per_ns * interval_ns;
    work->total_ns += now->inside_per_ns * interval_ns;
    work->self_ns += now->inside_per_ns * interval_ns;
    work->estimated |= gained.estimated;
    work->histogram_lost |= now->ended.histogram_lost;
    return lw_distribution_add_growth(&work->durations, &now->ended.distribution,
                                      was_reset ? &none : &before->ended.distribution);
}

bool top_tallies_add_growth(struct top_paths *paths, const struct lapwing_profile *profile,
                            struct top_tallies *now, const struct top_tallies *before,
                            struct top_gap gap)
{
    static const struct top_tally nothing = {.ended = {.min = NAN, .max = NAN}};
    double interval_ns = paths->interval_ns[paths->newest];
    bool fits = true;
    for (uint32_t i = 0; i < before->count; i++)
        paths->list[before->list[i].path].earlier = i;
    for (size_t i = 0; i < now->count; i++) {
        struct top_tally *tally = &now->list[i];
        const struct lw_scope *scope = i < profile->scope_count ? &profile->scopes[i] : NULL;
        uint32_t earlier = paths->list[tally->path].earlier;
        fits &= add_tally(paths, tally, earlier == LW_NO_INDEX ? &nothing : &before->list[earlier],
                          gap, scope ? (double)scope->threads : INFINITY);
        now->calls += scope ? tally->calls_per_ns * interval_ns : 0;
        if (scope && scope->parent != LW_NO_INDEX)
            newest(paths, now->list[scope->parent].path)->self_ns -=
                tally->inside_per_ns * interval_ns;
    }
    for (size_t i = 0; i < before->count; i++)
        paths->list[before->list[i].path].earlier = LW_NO_INDEX;
    return fits;
}

void top_tallies_free(struct top_tallies *tallies)
{
    for (size_t i = 0; i < tallies->count; i++)
        lw_distribution_free(&tallies->list[i].ended.distribution);
    free(tallies->list);
    *tallies = (struct top_tallies){0};
}
