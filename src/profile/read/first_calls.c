#include "profile/read/first_calls.h"

#include "format/tally.h"

#include <math.h>

struct lw_calls lw_node_calls(const struct lw_file *file, const struct lw_node *node,
                              const struct lw_tally *tally, const struct lw_summary *summary)
{
    struct lw_calls calls = {.count = (double)summary->count, .total = summary->total, .p99 = NAN};
    if (lw_kind_is_real(node->kind) || !lw_tally_timed(tally))
        return calls;
    double scale = lw_kind_is_scope(node->kind) ? file->ns_per_tick : 1;
    calls.first_count = fmin((double)tally->firsts, calls.count);
    calls.first_total = fmin((double)tally->first * scale, calls.total);
    return calls;
}

static bool lies_in(const struct lw_file *file, uint64_t start, uint64_t length,
                    const struct lw_phase_stretch *stretch)
{
    return lw_file_wall_ns(file, start) >= (double)stretch->began_wall_ns &&
           lw_file_wall_ns(file, start + length) <= (double)stretch->ended_wall_ns;
}

/* A stat keeps the time of its first value alone. */
double lw_calls_in_warmup(const struct lw_file *file, const struct lw_node *node,
                          const struct lw_tally *tally, const struct lw_calls *calls,
                          const struct lw_phase_stretch *warmup)
{
    bool is_scope = lw_kind_is_scope(node->kind);
    if (!warmup->runs || !lies_in(file, LW_LOAD(node->first_call),
                                  is_scope && tally->firsts == 1 ? tally->first : 0, warmup))
        return 0;
    return is_scope && tally->firsts == 1 &&
                   lies_in(file, LW_LOAD(node->start), tally->last, warmup)
               ? calls->count
               : fmin(calls->first_count, 1);
}

struct lw_first_call lw_first_call_of(const struct lw_node *node, const struct lw_tally *tally,
                                      const struct lw_calls *calls, bool is_folded)
{
    if (calls->first_count == 0)
        return (struct lw_first_call){0};
    return (struct lw_first_call){calls->first_count / calls->count,
                                  is_folded ? 0 : LW_LOAD(node->first_call) + tally->first};
}

/* Only a path's first and latest calls have a known start. If those do not settle it, the caller's
 * first call has its share of the steady calls, and all that the first of them took beyond that. */
double lw_time_in_first_call(const struct lw_node *node, const struct lw_calls *calls,
                             const struct lw_first_call *caller)
{
    if (!(caller->share > 0) || (caller->until && LW_LOAD(node->first_call) > caller->until))
        return 0;
    if (calls->count <= calls->first_count || LW_LOAD(node->start) < caller->until)
        return calls->total;
    double steady =
        (calls->total - calls->first_total) * calls->count / (calls->count - calls->first_count);
    return calls->total - steady + steady * caller->share;
}

uint64_t lw_drop_call(struct lw_summary *summary, double ns)
{
    struct lw_bin *bins = summary->distribution.bins, *nearest = bins;
    for (struct lw_bin *bin = bins; bin < bins + summary->distribution.length; bin++)
        if (fabs(bin->value - ns) < fabs(nearest->value - ns))
            nearest = bin;
    uint64_t weight = (uint64_t)round((double)summary->count /
                                      fmax((double)(summary->count - summary->untimed), 1));
    weight = weight < nearest->count ? weight : nearest->count;
    nearest->count -= weight;
    return weight;
}

bool lw_take_later_calls(struct lw_distribution *later, struct lw_summary *summary,
                         const struct lw_calls *calls, bool has_first)
{
    if (summary->histogram_lost || summary->distribution.length == 0)
        return true;
    if (has_first && calls->first_count == 1 && calls->count > 1)
        lw_drop_call(summary, calls->first_total);
    if (later->bins)
        return lw_distribution_merge(later, &summary->distribution);
    *later = summary->distribution;
    summary->distribution = (struct lw_distribution){0};
    return true;
}
