/* Why a figure is unknown, where the model leaves that implicit. Every format gives the same. */
#ifndef LW_RENDER_DATA_REASONS_H
#define LW_RENDER_DATA_REASONS_H

#include "profile/profile.h"
#include "stats/percentile.h"

#define LW_MEMBER_PEAK_REASON "it had no memory of its own when it was sampled"
#define LW_UNSEEN_END_NOTE "a lower bound, since the process was not measured at its end"
#define LW_DROPPED_WORK_NOTE "a lower bound, since nobody waited for some children"
#define LW_ESTIMATED_PSS_NOTE "estimated from a sample of the pages"
#define LW_MEDIAN_INTERVAL_REASON "an interval needs 6 runs"
#define LW_P99_INTERVAL_REASON "the p99's interval needs 5 groups of runs with 100 new tokens each"
#define LW_DIVERGENCE_REASON "the divergence is not finite"
#define LW_RATIO_INTERVAL_REASON "an interval needs 5 rounds"
#define LW_NO_ROUNDS_REASON "no round after the first is complete"
#define LW_FEW_ROUNDS_REASON "it takes 20 rounds to tell a straggler from chance"
#define LW_UNTRACED_GPU_REASON "the card was sampled, and its work was not traced"
#define LW_NOT_IN_TRACE_REASON "a trace does not give it"
#define LW_UNDATED_REASON "the trace has no date"
#define LW_HIDDEN_SCOPE_REASON "a filter hides it"

/* A saved report's reader knows these by their words, so they must stay as they are. */
#define LW_NO_ROOM_REASON "the recording ran out of room"
#define LW_NO_OOM_COUNT_REASON "the system does not count OOM kills"
#define LW_FEW_VALUES_REASON "too few samples: " LW_PERCENTILE_NEEDS

/* Whether there are values, but too few. A table then leaves a gap, and needs no footnote. */
static inline bool lw_percentile_is_withheld(double fraction, uint64_t count, uint64_t untimed)
{
    return count > untimed && !lw_percentile_has_enough(fraction, (double)(count - untimed));
}

/* Each is the reason for whichever of its argument's figures are not finite. */

static inline const char *lw_figure_reason(const struct lw_figure *figure)
{
    return figure->unknown ? figure->unknown : "it was not measured";
}

static inline const char *lw_time_reason(const struct lw_summary *time)
{
    if (time->count == 0)
        return "no call has ended";
    return time->histogram_lost ? LW_NO_ROOM_REASON : "no call was timed";
}

static inline const char *lw_counter_reason(const struct lw_counter *counter)
{
    if (counter->values.count == 0)
        return "no value was set";
    return counter->values.histogram_lost ? LW_NO_ROOM_REASON : "a value or the sum is not finite";
}

static inline const char *lw_stat_reason(const struct lw_stat *stat)
{
    if (stat->of_values && !stat->summary.histogram_lost)
        return "the sum is not finite";
    return lw_time_reason(&stat->summary);
}

static inline const char *lw_runs_reason(uint64_t runs)
{
    return runs == 0 ? "no run has finished" : "too few runs: " LW_PERCENTILE_NEEDS;
}

static inline const char *lw_phase_reason(const struct lw_phase *phase)
{
    return phase->kept_runs < phase->runs ? LW_NO_ROOM_REASON : lw_runs_reason(phase->runs);
}

#endif
