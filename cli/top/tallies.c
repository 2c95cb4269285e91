#include "cli/top/tallies.h"

#include "stats/nesting.h"

#include <math.h>
#include <stdlib.h>

enum {
    ENOUGH_CALLS = 20 /* Since a reset, to stand for those that it erased. */
};

/* A parent and its children are read a moment apart, which may set them this far at odds. */
#define READING_SKEW 0.01

static const struct top_tally nothing = {.ended = {.min = NAN, .max = NAN}};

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
        scope->time.total -= scope->shared_ns;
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

static double timed_calls(const struct lw_summary *ended)
{
    return (double)(ended->count - ended->untimed);
}

/* Adds all but the time inside, which it leaves in `inside`. */
static bool add_tally(struct top_paths *paths, struct top_tally *now,
                      const struct top_tally *before, struct top_gap gap, double threads,
                      struct lw_nested *inside)
{
    double interval_ns = paths->interval_ns[paths->newest];
    bool was_reset = !isnan(gap.since_reset_ns) && !follows_on(&now->ended, &before->ended);
    struct top_work gained =
        was_reset ? across_reset(now, before, gap.since_reset_ns, gap.length_ns, threads)
                  : growth(now, before);
    gained.total_ns = fmax(gained.total_ns, 0); /* A dead process's open calls end early. */
    now->calls_per_ns = gained.calls / gap.length_ns;
    now->inside_per_ns = gained.total_ns / gap.length_ns;
    *(gained.estimated ? &inside->guessed : &inside->measured) = now->inside_per_ns * interval_ns;
    inside->is_whole = !gained.estimated;

    const struct lw_summary *kept = was_reset ? &nothing.ended : &before->ended;
    struct top_work *work = newest(paths, now->path);
    work->calls += now->calls_per_ns * interval_ns;
    work->timed_calls += fmax(timed_calls(&now->ended) - timed_calls(kept), 0);
    work->estimated |= gained.estimated;
    work->histogram_lost |= now->ended.histogram_lost;
    return lw_distribution_add_growth(&work->durations, &now->ended.distribution,
                                      &kept->distribution);
}

/* Two readings that each nest need not have a difference that does. */
static void add_times(struct top_paths *paths, const struct top_tallies *now,
                      struct lw_nested *times)
{
    lw_nesting_settle(times, now->count);
    for (size_t i = 0; i < now->count; i++) {
        const struct lw_nested *time = &times[i];
        bool is_estimate = !time->is_whole || time->total > time->measured * (1 + READING_SKEW);
        struct top_work *work = newest(paths, now->list[i].path);
        work->total_ns += time->total;
        work->self_ns += time->total;
        work->estimated |= is_estimate;
        if (time->parent == LW_OUTERMOST)
            continue;
        struct top_work *outer = newest(paths, now->list[time->parent].path);
        outer->self_ns -= time->total;
        outer->self_estimated |= is_estimate;
    }
}

bool top_tallies_add_growth(struct top_paths *paths, const struct lapwing_profile *profile,
                            struct top_tallies *now, const struct top_tallies *before,
                            struct top_gap gap)
{
    double interval_ns = paths->interval_ns[paths->newest];
    struct lw_nested *times = calloc(now->count + 1, sizeof *times);
    if (!times)
        return false;
    bool fits = true;
    for (uint32_t i = 0; i < before->count; i++)
        paths->list[before->list[i].path].earlier = i;
    for (size_t i = 0; i < now->count; i++) {
        struct top_tally *tally = &now->list[i];
        const struct lw_scope *scope = i < profile->scope_count ? &profile->scopes[i] : NULL;
        uint32_t earlier = paths->list[tally->path].earlier;
        fits &= add_tally(paths, tally, earlier == LW_NO_INDEX ? &nothing : &before->list[earlier],
                          gap, scope ? (double)scope->threads : INFINITY, &times[i]);
        now->calls += scope ? tally->calls_per_ns * interval_ns : 0;
        times[i].parent = scope ? scope->parent : LW_OUTERMOST;
        /* A whole run's figures lack what a reset took from a parent. An interval's do not. */
        times[i].is_whole &= !(scope && lw_scope_is_adjusted(scope) && earlier == LW_NO_INDEX);
    }
    for (size_t i = 0; i < before->count; i++)
        paths->list[before->list[i].path].earlier = LW_NO_INDEX;
    add_times(paths, now, times);
    free(times);
    return fits;
}

void top_tallies_free(struct top_tallies *tallies)
{
    for (size_t i = 0; i < tallies->count; i++)
        lw_distribution_free(&tallies->list[i].ended.distribution);
    free(tallies->list);
    *tallies = (struct top_tallies){0};
}
