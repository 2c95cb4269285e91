#include "profile/read/barrier.h"

#include "format/barrier.h"
#include "profile/builder/barriers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    ATTEMPTS = 200
};

/* The record at one moment. */
struct snapshot {
    struct lw_barrier_state state;
    struct lw_rounds *sums;
    uint64_t open_rounds;
    uint32_t reported;
    int64_t *awaited;
    size_t awaited_count;
};

static void copy_open_rounds(const struct lw_barrier_record *record, size_t participants,
                             struct snapshot *to)
{
    to->open_rounds = to->awaited_count = 0;
    to->reported = to->state.reported;
    size_t oldest = 0;
    for (uint64_t rest = to->state.open; rest; rest &= rest - 1) {
        const struct lw_open_round *round = &record->window[lw_lowest_place(rest)];
        if (!LW_LOAD(round->hidden) &&
            (!to->open_rounds++ || LW_LOAD(round->serial) < LW_LOAD(record->window[oldest].serial)))
            oldest = lw_lowest_place(rest);
    }
    if (!to->open_rounds)
        return;
    to->reported = to->reported ? to->reported : LW_LOAD(record->window[oldest].reported);
    const int64_t *reports =
        (const void *)((const char *)record + lw_barrier_reports_at(participants, oldest));
    for (size_t id = 0; id < participants; id++) {
        if (LW_LOAD(reports[id]) < 0)
            to->awaited[to->awaited_count++] = (int64_t)id;
    }
}

/* Returns false if the writer moved on meanwhile. */
static bool copy_record(const struct lw_barrier_record *record, size_t participants,
                        struct snapshot *to)
{
    uint64_t sequence = LW_ACQUIRE(record->sequence);
    lw_copy_words(&to->state, &record->states[sequence & 1], sizeof to->state);
    lw_copy_words(to->sums,
                  (const char *)record + lw_barrier_sums_at(participants, to->state.sums & 1),
                  lw_rounds_bytes(participants));
    copy_open_rounds(record, participants, to);
    LW_IN_ORDER();
    return LW_ACQUIRE(record->sequence) == sequence;
}

static void warn_of_faults(struct lw_builder *builder, const char *name, size_t participants,
                           const struct lw_barrier_state *state)
{
    if (state->incomplete_rounds)
        lw_builder_warn(builder, "incomplete_rounds",
                        "Barrier \"%.200s\" gave up %" PRIu64 " round%s, the latest for want of "
                        "participant %" PRIu32 ". Have everybody report every round, at most %d "
                        "rounds apart.",
                        name, state->incomplete_rounds, state->incomplete_rounds == 1 ? "" : "s",
                        state->last_absent, LW_BARRIER_WINDOW);
    if (state->late_reports || state->repeated_reports)
        lw_builder_warn(builder, "stray_reports",
                        "Barrier \"%.200s\" left out %" PRIu64 " late and %" PRIu64 " repeated "
                        "reports. Report each round once and in order, under a number that rises.",
                        name, state->late_reports, state->repeated_reports);
    if (state->bad_reports)
        lw_builder_warn(builder, "bad_reports",
                        "Barrier \"%.200s\" left out %" PRIu64 " bad report%s. Give an id from 0 "
                        "to %zu and no negative time, and do not mix arrivals with durations.",
                        name, state->bad_reports, state->bad_reports == 1 ? "" : "s",
                        participants - 1);
}

/* Takes over the snapshot's `awaited`. */
static void add_snapshot(struct lw_builder *builder, const struct lw_file *file, const char *set,
                         const char *name, struct snapshot *snapshot)
{
    struct lw_barrier *barrier = lw_add_barrier(builder, set, name, snapshot->sums, NULL);
    if (!barrier)
        return;
    const struct lw_barrier_state *state = &snapshot->state;
    barrier->pid = file->header->pid;
    barrier->kind = snapshot->reported == LW_REPORTED_DURATIONS ? LW_BARRIER_OF_DURATIONS
                                                                : LW_BARRIER_OF_ARRIVALS;
    barrier->faults = (struct lw_barrier_faults){state->incomplete_rounds, state->late_reports,
                                                 state->repeated_reports, state->bad_reports};
    barrier->open_rounds = snapshot->open_rounds;
    barrier->awaited = snapshot->awaited;
    barrier->awaited_count = snapshot->awaited_count;
    snapshot->awaited = NULL;
    warn_of_faults(builder, name, barrier->participant_count, state);
}

bool lw_read_barrier(struct lw_builder *builder, struct lw_file *file, const void *payload,
                     size_t bytes)
{
    const struct lw_barrier_record *record = payload;
    size_t participants = bytes < sizeof *record ? 0 : record->participants;
    if (participants < 2 || participants > LW_BARRIER_MOST_PARTICIPANTS ||
        bytes <= lw_barrier_names_at(participants))
        return false;
    const char *names = (const char *)payload + lw_barrier_names_at(participants);
    size_t limit = bytes - lw_barrier_names_at(participants), split = strnlen(names, limit) + 1;
    if (split >= limit)
        return false;

    struct snapshot snapshot = {.sums = malloc(lw_rounds_bytes(participants)),
                                .awaited = malloc(participants * sizeof(int64_t))};
    bool has_memory = snapshot.sums && snapshot.awaited, is_steady = false;
    for (int attempt = 0; has_memory && !is_steady && attempt < ATTEMPTS; attempt++)
        is_steady = copy_record(record, participants, &snapshot);
    bool is_sound = has_memory && snapshot.sums->participants == participants;
    if (is_sound && !snapshot.state.removed)
        add_snapshot(builder, file, lw_builder_text(builder, names, split),
                     lw_builder_text(builder, names + split, limit - split), &snapshot);
    builder->out_of_memory |= !has_memory;
    free(snapshot.sums);
    free(snapshot.awaited);
    return is_sound && is_steady;
}
