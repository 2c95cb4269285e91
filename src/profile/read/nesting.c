#include "profile/read/nesting.h"

#include "format/tally.h"
#include "profile/builder/scopes.h"
#include "profile/builder/subtotals.h"
#include "stats/nesting.h"

#include <math.h>
#include <stdlib.h>

struct lw_thread_path lw_thread_path_of(const struct lw_file *file, const struct lw_tally *tally,
                                        const struct lw_summary *summary)
{
    return (struct lw_thread_path){
        .calls = summary->count,
        .untimed = summary->untimed,
        .ended_ns = summary->total,
        .timed_ns = lw_tally_timed(tally) ? lw_tally_integer_sum(tally) * file->ns_per_tick : 0,
        .shortest_ns = summary->min,
        .left_ns = (double)tally->unended_ticks * file->ns_per_tick,
        .is_open = (tally->sequence | tally->untimed) & 1,
        .is_partial = tally->untimed & 1 || (tally->unended && !tally->unended_ticks)};
}

void lw_thread_path_add_turns(struct lw_thread_path *path, const struct lw_file *file,
                              const struct lw_tally *tally)
{
    path->is_suspended = tally->unended || path->is_open;
    path->is_partial |= tally->unended != 0;
    path->lent_ns = round((double)(int64_t)tally->lent_ticks * file->ns_per_tick);
}

struct lw_thread_path lw_thread_path_of_root(uint64_t threads)
{
    return (struct lw_thread_path){.parent = LW_NO_INDEX, .scope = LW_NO_INDEX, .calls = threads};
}

/* Times are settled as a report will round them. */
static double whole(double ns)
{
    return isfinite(ns) && ns > 0 ? round(ns) : 0;
}

/* An untimed call has been open for at least as long as the one inside it. */
static double open_ns_of(const struct lw_thread_path *path)
{
    return path->is_open && path->is_partial ? fmax(whole(path->open_ns), path->child_open_ns)
                                             : whole(path->open_ns);
}

static double unended_ns_of(const struct lw_thread_path *path)
{
    return whole(path->left_ns) + open_ns_of(path);
}

static double known_ns_of(const struct lw_thread_path *path)
{
    return whole(path->timed_ns) + unended_ns_of(path);
}

/* The timed calls may have missed every call that had children. The other calls still took time. */
static double childless_ns(const struct lw_thread_path *path)
{
    if (!path->untimed || path->was_reset_alone || path->calls <= path->child_calls)
        return 0;
    return whole((double)(path->calls - path->child_calls) * path->shortest_ns);
}

static void describe(struct lw_thread_path *paths, struct lw_nested *items, size_t count,
                     double life_ns)
{
    for (size_t i = count; i-- > 0;) {
        const struct lw_thread_path *path = &paths[i];
        /* A reset may have taken the children that overran. */
        double known_ns = whole(known_ns_of(path) + path->lent_ns) +
                          fmin(whole(path->overrun_ns), path->child_ns);
        bool is_outlasted = path->holds_suspended && !path->is_open && !path->is_suspended;
        items[i] =
            (struct lw_nested){.parent = path->parent,
                               .is_whole = !path->untimed && !path->is_partial &&
                                           !path->was_reset_alone && !is_outlasted,
                               .measured = path->is_concurrent ? 0 : known_ns,
                               .shareable = path->is_concurrent ? known_ns : 0,
                               .guessed = whole(whole(path->ended_ns) - whole(path->timed_ns)),
                               .own = childless_ns(path)};
        if (path->scope == LW_NO_INDEX)
            items[i].measured = whole(life_ns * (double)path->calls);
        if (path->parent != LW_NO_INDEX) {
            paths[path->parent].children++;
            paths[path->parent].child_calls += path->calls + path->is_open;
            paths[path->parent].child_open_ns += open_ns_of(path);
            paths[path->parent].child_ns += known_ns;
            paths[path->parent].holds_suspended |=
                paths[path->parent].scope != LW_NO_INDEX && (path->is_suspended || is_outlasted);
        }
    }
}

/* Whether its children fill it, to within rounding. */
static bool is_full(const struct lw_thread_path *path, const struct lw_nested *item)
{
    return path->children && item->total - item->children_least <= (double)path->children;
}

/* Children that ended inside an untimed open call explain up to a mean call of what the estimate
 * lacks. */
static double share_of_open_call(const struct lw_thread_path *path, double lacking_ns)
{
    return path->calls ? fmin(whole(lacking_ns), whole(path->ended_ns / (double)path->calls)) : 0;
}

/* What it needs beyond its measured time goes to the calls that were not measured. If there are
 * none, or a reset or another thread is the cause, it is stretched. What it lacks, it shared with
 * its siblings. */
static void apply(struct lw_builder *builder, const struct lw_thread_path *path,
                  const struct lw_nested *item, bool has_room, struct lw_stat_reader *stats)
{
    double ended_ns = whole(path->timed_ns), unended_ns = unended_ns_of(path);
    double stretched_ns = fmin(whole(path->lent_ns), whole(item->total - known_ns_of(path)));
    double extra_ns = item->total - known_ns_of(path) - stretched_ns;
    bool is_rounding = extra_ns <= (double)(path->children + 1) / 2;
    if (extra_ns < 0) {
        double shared_ns = fmin(-extra_ns, ended_ns); /* The rest lowers open time, a bound. */
        unended_ns += extra_ns + shared_ns;
        lw_add_to_scope(builder, path->scope, path->side,
                        &(struct lw_scope_addition){.shared_ns = shared_ns});
        lw_note_shared_subtotal(builder, path->scope, shared_ns);
    } else if (path->was_reset_alone && !is_rounding) {
        ended_ns += fmin(extra_ns, item->guessed);
        stretched_ns += fmax(extra_ns - item->guessed, 0);
    } else if (path->is_partial && !path->untimed) {
        unended_ns += extra_ns;
    } else if (path->is_partial) {
        double open_share_ns = share_of_open_call(path, extra_ns - item->guessed);
        unended_ns += open_share_ns;
        ended_ns += extra_ns - open_share_ns;
    } else if (path->untimed || (is_rounding && path->calls)) {
        ended_ns += extra_ns;
    } else {
        stretched_ns += extra_ns;
    }

    double more_ended_ns = ended_ns - path->ended_ns;
    double more_open_ns = unended_ns - path->left_ns - path->open_ns;
    if (has_room && stretched_ns == 0 && fabs(more_ended_ns) <= 0.5 && fabs(more_open_ns) <= 1)
        return; /* It keeps its fractions, for the sum over threads. */
    lw_add_to_scope(
        builder, path->scope, path->side,
        &(struct lw_scope_addition){.total_ns = more_ended_ns,
                                    .open_ns = more_open_ns,
                                    .stretched_ns = stretched_ns,
                                    .inside_open_ns = path->is_partial ? more_open_ns : 0});
    lw_note_scope_subtotal(builder, path->scope,
                           &(struct lw_summary){.total = more_ended_ns + stretched_ns});
    lw_note_open_subtotal(builder, path->scope, 0, more_open_ns);
    if (path->stat_use != LW_NO_INDEX)
        lw_stat_reader_correct(stats, path->stat_use, more_ended_ns);
}

void lw_settle_thread_paths(struct lw_builder *builder, struct lw_thread_path *paths, size_t count,
                            double life_ns, struct lw_stat_reader *stats)
{
    struct lw_nested *items = calloc(count + 1, sizeof *items);
    builder->out_of_memory |= !items;
    if (!builder->out_of_memory && items) {
        describe(paths, items, count, life_ns);
        lw_nesting_settle(items, count);
        for (size_t i = 0; i < count; i++) {
            uint32_t parent = paths[i].parent;
            if (paths[i].scope == LW_NO_INDEX)
                continue;
            bool has_room = !is_full(&paths[i], &items[i]) &&
                            (parent == LW_NO_INDEX || !is_full(&paths[parent], &items[parent]));
            apply(builder, &paths[i], &items[i], has_room, stats);
        }
    }
    free(items);
}
