/* Reading a barrier's figures from a profile. */
#include "format/public.h"
#include "profile/profile.h"

#include <lapwing/barrier.h>

static int64_t mean_gap(const struct lw_barrier *barrier, enum lw_gap gap)
{
    return barrier->kind == LW_BARRIER_OF_ARRIVALS ? lw_public_integer(barrier->gaps[gap].mean_ns)
                                                   : LAPWING_UNKNOWN;
}

int lapwing_profile_barrier(const lapwing_profile *profile, const char *set, const char *name,
                            lapwing_barrier_figures *figures)
{
    if (!profile || !name || !figures || !LW_REACHES(figures, max_spread_ns))
        return LAPWING_ERROR_ARGUMENT;
    const struct lw_barrier *barrier = lw_profile_find_barrier(profile, set, name);
    if (!barrier)
        return LAPWING_ERROR_NOT_FOUND;
    const struct lw_barrier_participant *straggler = lw_barrier_straggler(barrier);
    const struct lw_barrier_faults *faults = &barrier->faults;
    const struct lw_barrier_gap *spread = &barrier->gaps[LW_GAP_FIRST];
    lapwing_barrier_figures found = {
        .size = sizeof found,
        .straggler = straggler ? straggler->id : -1,
        .participants = barrier->participant_count,
        .rounds = barrier->rounds,
        .open_rounds = barrier->open_rounds,
        .incomplete_rounds = faults->incomplete_rounds,
        .ignored_reports = faults->late_reports + faults->repeated_reports + faults->bad_reports,
        .gap_first_ns = mean_gap(barrier, LW_GAP_FIRST),
        .gap_second_ns = mean_gap(barrier, LW_GAP_SECOND),
        .gap_middle_ns = mean_gap(barrier, LW_GAP_MIDDLE),
        .gap_second_to_last_ns = mean_gap(barrier, LW_GAP_SECOND_TO_LAST),
        .mean_spread_ns = lw_public_integer(spread->mean_ns),
        .min_spread_ns = lw_public_integer(spread->min_ns),
        .max_spread_ns = lw_public_integer(spread->max_ns)};
    lw_sized_copy(figures, &found);
    return 0;
}

int lapwing_profile_participant_at(const lapwing_profile *profile, const char *set,
                                   const char *name, size_t index,
                                   lapwing_participant_figures *figures)
{
    if (!profile || !name || !figures || !LW_REACHES(figures, share))
        return LAPWING_ERROR_ARGUMENT;
    const struct lw_barrier *barrier = lw_profile_find_barrier(profile, set, name);
    if (!barrier || index >= barrier->participant_count)
        return LAPWING_ERROR_NOT_FOUND;
    const struct lw_barrier_participant *participant = &barrier->participants[index];
    lapwing_participant_figures found = {.size = sizeof found,
                                         .id = participant->id,
                                         .times_last = participant->times_last,
                                         .waiting_caused_ns =
                                             lw_public_integer(participant->waiting_ns),
                                         .share = lw_barrier_share(barrier, participant)};
    lw_sized_copy(figures, &found);
    return 0;
}
