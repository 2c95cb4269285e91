/* Barriers. */
#include "cli/saved/reader.h"

#include <math.h>

static void read_participant(struct saved_reader *reader, const struct json_value *row,
                             double total_ns, struct lw_barrier_participant *participant)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("id", lw_barrier_participant, id, SAVED_REQUIRED),
        SAVED_MEMBER("times_last", lw_barrier_participant, times_last, 0),
        SAVED_MEMBER("waiting_caused_ns", lw_barrier_participant, waiting_ns, SAVED_OR_ZERO)};
    SAVED_FILL(reader, row, participant, members);
    /* The share has the fraction of a nanosecond that the time lost to rounding. */
    double ns = participant->waiting_ns, of_share = saved_number(reader, row, "share") * total_ns;
    if (of_share > 0)
        participant->waiting_ns = fmin(fmax(of_share, ns - 0.499), ns + 0.499);
}

static void read_participants(struct saved_reader *reader, const struct json_value *row,
                              const struct json_value *list, struct lw_barrier *barrier)
{
    const char *key = json_member(row, "suspect") ? "suspect" : "straggler";
    int64_t suspect = saved_integer_of(reader, json_member(row, key), key, 0);
    barrier->participants =
        saved_allocate(reader, json_length(list), sizeof *barrier->participants);
    for (size_t i = 0; barrier->participants && i < json_length(list); i++) {
        struct lw_barrier_participant *participant =
            &barrier->participants[barrier->participant_count++];
        read_participant(reader, json_item(list, i), barrier->total_ns, participant);
        barrier->suspect = participant->id == suspect ? i : barrier->suspect;
    }
    if (!barrier->participant_count)
        saved_refuse(reader, "participants", "an array of at least one participant");
}

static void read_awaited(struct saved_reader *reader, const struct json_value *list,
                         struct lw_barrier *barrier)
{
    barrier->awaited = saved_allocate(reader, json_length(list), sizeof *barrier->awaited);
    for (size_t i = 0; barrier->awaited && i < json_length(list); i++)
        barrier->awaited[barrier->awaited_count++] =
            saved_integer_of(reader, json_item(list, i), "awaited", SAVED_REQUIRED);
}

/* A place that a filter hid is no longer known. */
static void read_loss(struct saved_reader *reader, const struct json_value *row,
                      struct lw_barrier_loss *loss)
{
    static const struct saved_member members[] = {
        SAVED_MEMBER("excess_ns", lw_barrier_loss, ns, SAVED_REQUIRED)};
    *loss = (struct lw_barrier_loss){0, LW_NO_INDEX};
    if (!row || saved_reason(reader, row, "scope"))
        return;
    SAVED_FILL(reader, row, loss, members);
    loss->scope =
        saved_index(reader, row, "scope", reader->profile->scope_count, "the index of a scope");
}

void saved_read_barrier(struct saved_reader *reader, const struct json_value *row)
{
#define MEMBER(key, field) SAVED_MEMBER(key, lw_barrier, field, 0)
    static const struct saved_member members[] = {
        SAVED_MEMBER("name", lw_barrier, name, SAVED_REQUIRED),
        MEMBER("set", set),
        MEMBER("pid", pid),
        MEMBER("of_ranks", of_ranks),
        MEMBER("rounds", rounds),
        MEMBER("late_participants", late),
        MEMBER("total_ns", total_ns),
        MEMBER("mean_spread_ns", gaps[LW_GAP_FIRST].mean_ns),
        MEMBER("min_spread_ns", gaps[LW_GAP_FIRST].min_ns),
        MEMBER("max_spread_ns", gaps[LW_GAP_FIRST].max_ns),
        MEMBER("gap_second_ns", gaps[LW_GAP_SECOND].mean_ns),
        MEMBER("gap_middle_ns", gaps[LW_GAP_MIDDLE].mean_ns),
        MEMBER("gap_second_to_last_ns", gaps[LW_GAP_SECOND_TO_LAST].mean_ns),
        MEMBER("open_rounds", open_rounds),
        MEMBER("incomplete_rounds", faults.incomplete_rounds),
        MEMBER("late_reports", faults.late_reports),
        MEMBER("repeated_reports", faults.repeated_reports),
        MEMBER("bad_reports", faults.bad_reports)};
#undef MEMBER
    static const char *const kinds[] = {
        [LW_BARRIER_OF_ARRIVALS] = "arrivals", [LW_BARRIER_OF_DURATIONS] = "durations"};
    static const char *const verdicts[] = {[LW_STRAGGLER_TOO_FEW_ROUNDS] = "too_few_rounds",
                                           [LW_STRAGGLER_CHANCE] = "chance",
                                           [LW_STRAGGLER_TOO_SMALL] = "too_small",
                                           [LW_STRAGGLER_NAMED] = "straggler"};
    const struct json_value *participants = saved_objects(reader, row, "participants");
    if (saved_count(reader, row, "size") > json_length(participants)) {
        reader->lacks_barriers = true;
        return;
    }
    struct lw_barrier *barrier =
        SAVED_PUSH(reader, reader->profile->barriers, reader->profile->barrier_count);
    if (!barrier)
        return;
    SAVED_FILL(reader, row, barrier, members);
    barrier->kind = SAVED_CHOICE(reader, row, "kind", kinds, LW_BARRIER_OF_ARRIVALS);
    barrier->verdict = SAVED_CHOICE(reader, row, "verdict", verdicts, LW_STRAGGLER_TOO_FEW_ROUNDS);
    barrier->chance = NAN;
    read_participants(reader, row, participants, barrier);
    read_loss(reader, saved_object(reader, row, "loss"), &barrier->loss);
    read_awaited(reader, saved_array(reader, row, "awaited"), barrier);
}
