#include "render/data/fields.h"

#include "render/data/reasons.h"

#include <math.h>

static void add_id(struct lw_fields *fields, const char *key, int64_t id)
{
    if (id < 0)
        lw_fields_none(fields, key, NULL);
    else
        lw_fields_count(fields, key, (uint64_t)id);
}

static void add_time(struct lw_fields *fields, const char *key, double ns)
{
    lw_fields_number(fields, LW_FIELD_ROUNDED, key, ns, LW_NO_ROUNDS_REASON);
}

void lw_fields_of_barrier_name(struct lw_fields *fields, const struct lw_barrier *barrier)
{
    lw_fields_text(fields, "set", barrier->set);
    lw_fields_text(fields, "name", barrier->name);
    add_id(fields, "pid", barrier->pid);
}

static void add_gaps(struct lw_fields *fields, const struct lw_barrier *barrier)
{
    static const char *const keys[LW_GAPS] = {"gap_first_ns", "gap_second_ns", "gap_middle_ns",
                                              "gap_second_to_last_ns"};
    for (size_t i = 0; i < LW_GAPS; i++) {
        if (barrier->kind == LW_BARRIER_OF_ARRIVALS)
            add_time(fields, keys[i], barrier->gaps[i].mean_ns);
        else
            lw_fields_none(fields, keys[i], NULL);
    }
    add_time(fields, "mean_spread_ns", barrier->gaps[LW_GAP_FIRST].mean_ns);
    add_time(fields, "min_spread_ns", barrier->gaps[LW_GAP_FIRST].min_ns);
    add_time(fields, "max_spread_ns", barrier->gaps[LW_GAP_FIRST].max_ns);
}

void lw_fields_of_barrier(struct lw_fields *fields, const struct lw_barrier *barrier)
{
    static const char *const verdicts[] = {[LW_STRAGGLER_TOO_FEW_ROUNDS] = "too_few_rounds",
                                           [LW_STRAGGLER_CHANCE] = "chance",
                                           [LW_STRAGGLER_TOO_SMALL] = "too_small",
                                           [LW_STRAGGLER_NAMED] = "straggler"};
    const struct lw_barrier_participant *straggler = lw_barrier_straggler(barrier);
    lw_fields_of_barrier_name(fields, barrier);
    lw_fields_text(fields, "kind",
                   barrier->kind == LW_BARRIER_OF_ARRIVALS ? "arrivals" : "durations");
    lw_fields_count(fields, "size", barrier->participant_count);
    lw_fields_count(fields, "rounds", barrier->rounds);
    lw_fields_text(fields, "verdict", verdicts[barrier->verdict]);
    if (barrier->verdict == LW_STRAGGLER_TOO_FEW_ROUNDS)
        lw_fields_none(fields, "straggler", LW_FEW_ROUNDS_REASON);
    else
        add_id(fields, "straggler", straggler ? straggler->id : -1);
    lw_fields_count(fields, "late_participants", barrier->late);
    add_time(fields, "total_ns", barrier->total_ns);
    add_gaps(fields, barrier);
    lw_fields_count(fields, "open_rounds", barrier->open_rounds);
    lw_fields_count(fields, "incomplete_rounds", barrier->faults.incomplete_rounds);
    lw_fields_count(fields, "late_reports", barrier->faults.late_reports);
    lw_fields_count(fields, "repeated_reports", barrier->faults.repeated_reports);
    lw_fields_count(fields, "bad_reports", barrier->faults.bad_reports);
}

void lw_fields_of_participant(struct lw_fields *fields, const struct lw_barrier *barrier,
                              const struct lw_barrier_participant *participant)
{
    add_id(fields, "id", participant->id);
    lw_fields_count(fields, "times_last", participant->times_last);
    add_time(fields, "waiting_caused_ns", participant->waiting_ns);
    lw_fields_share(fields, "share", lw_barrier_share(barrier, participant));
}
