/* Rounds are matched by number, but age by the order they opened in. So a number that is wild, or a
 * count that starts again, costs no later round. */
#include "record/barrier_log.h"

#include "format/shared.h"
#include "record/notes.h"

#include <string.h>

enum {
    NOT_OPEN = LW_BARRIER_WINDOW,
    /* A round that opened ahead of its turn may see this many lower ones complete. */
    MOST_OVERTAKINGS = 8
};

static void *part_at(const struct lw_barrier_log *log, size_t offset)
{
    return (char *)log->record + offset;
}

static struct lw_rounds *sums(const struct lw_barrier_log *log, size_t copy)
{
    return part_at(log, lw_barrier_sums_at(log->record->participants, copy));
}

static struct lw_open_round *round_at(const struct lw_barrier_log *log, size_t place)
{
    return &log->record->window[place];
}

static int64_t *reports_at(const struct lw_barrier_log *log, size_t place)
{
    return part_at(log, lw_barrier_reports_at(log->record->participants, place));
}

static void commit(struct lw_barrier_log *log)
{
    struct lw_barrier_record *record = log->record;
    uint64_t next = record->sequence + 1;
    lw_copy_words(&record->states[next & 1], &log->state, sizeof log->state);
    LW_PUBLISH(record->sequence, next);
    LW_IN_ORDER();
}

bool lw_barrier_log_open(struct lw_barrier_log *log, const char *set, const char *name,
                         size_t participants)
{
    size_t names_at = lw_barrier_names_at(participants);
    size_t set_bytes = strlen(set) + 1, name_bytes = strlen(name) + 1;
    *log = (struct lw_barrier_log){
        .record = lw_notes_reserve(LW_RECORD_BARRIER, names_at + set_bytes + name_bytes)};
    if (!log->record)
        return false;
    log->record->participants = participants;
    lw_rounds_init(sums(log, 0), participants);
    lw_rounds_init(sums(log, 1), participants);
    memcpy(part_at(log, names_at), set, set_bytes);
    memcpy(part_at(log, names_at + set_bytes), name, name_bytes);
    lw_notes_publish(log->record);
    return true;
}

static void give_up(struct lw_barrier_log *log, size_t place)
{
    log->state.open &= ~(1ULL << place);
    if (round_at(log, place)->hidden)
        return;
    const int64_t *reports = reports_at(log, place);
    log->given_up_since++;
    log->state.incomplete_rounds++;
    log->state.last_absent = 0;
    while (reports[log->state.last_absent] >= 0)
        log->state.last_absent++;
}

static void note_closed(struct lw_barrier_log *log, int64_t number, bool is_complete)
{
    log->has_closed = true;
    log->closed_complete = is_complete;
    log->closed_number = number;
}

static void push_out_oldest(struct lw_barrier_log *log)
{
    size_t oldest = 0;
    for (size_t place = 1; place < LW_BARRIER_WINDOW; place++) {
        if (round_at(log, place)->serial < round_at(log, oldest)->serial)
            oldest = place;
    }
    if (!round_at(log, oldest)->hidden)
        note_closed(log, round_at(log, oldest)->number, false);
    give_up(log, oldest);
    commit(log);
}

/* A number that is not new is most likely a late report's, but it opens a hidden round all the
 * same: if everybody reports that, the count has started again. */
static size_t open_round(struct lw_barrier_log *log, struct lw_barrier_report report)
{
    bool is_old = log->has_closed && report.round <= log->closed_number;
    if (log->state.open == UINT64_MAX)
        push_out_oldest(log);
    size_t place = lw_lowest_place(~log->state.open);
    struct lw_open_round round = {.serial = log->opened++,
                                  .hidden = is_old,
                                  .reported = report.what,
                                  .number = report.round,
                                  .is_old = is_old};
    lw_copy_words(round_at(log, place), &round, sizeof round);
    int64_t *reports = reports_at(log, place);
    for (size_t id = 0; id < log->record->participants; id++)
        LW_STORE(reports[id], LW_REPORT_AWAITED);
    log->state.open |= 1ULL << place;
    return place;
}

/* Everybody has reported `complete`, and so has passed the rounds that opened before it. One with a
 * higher number may only have opened early, because a report came out of order. */
static void give_up_passed(struct lw_barrier_log *log, const struct lw_open_round *complete)
{
    for (uint64_t rest = log->state.open; rest; rest &= rest - 1) {
        struct lw_open_round *round = round_at(log, lw_lowest_place(rest));
        if (round->serial > complete->serial)
            continue;
        bool is_ahead =
            round->number > complete->number && round->is_old == complete->is_old && !round->hidden;
        if (!is_ahead || ++round->overtakings > MOST_OVERTAKINGS)
            give_up(log, lw_lowest_place(rest));
    }
}

/* Gives the time since the round before it ended, or 0 for one that a later round overtook. */
static double close_round(struct lw_barrier_log *log, size_t place, int64_t end_ns)
{
    const struct lw_open_round *round = round_at(log, place);
    log->state.open &= ~(1ULL << place);
    log->state.late_reports -= round->late_reports;
    give_up_passed(log, round);
    if (log->has_closed && !round->is_old && round->number < log->closed_number)
        return 0;
    double length_ns = (double)(end_ns - log->previous_end_ns) / (double)(log->given_up_since + 1);
    note_closed(log, round->number, true);
    log->previous_end_ns = end_ns;
    log->given_up_since = 0;
    return length_ns;
}

/* Each copy takes the round while readers use the other. */
static void add_to_sums(struct lw_barrier_log *log, struct lw_round_report *round, double length_ns)
{
    log->state.sums ^= 1;
    lw_rounds_add(sums(log, log->state.sums), round, length_ns);
    commit(log);
    lw_rounds_add(sums(log, log->state.sums ^ 1), round, length_ns);
}

/* The last report is never stored in the window, so no reader finds an open round that is full. */
static void complete_round(struct lw_barrier_log *log, size_t place, struct lw_barrier_report last)
{
    size_t count = log->record->participants;
    const int64_t *reports = reports_at(log, place);
    struct lw_round_report *round = part_at(log, lw_barrier_scratch_at(count));
    int64_t end_ns = 0;
    for (uint32_t id = 0; id < count; id++) {
        round[id] = (struct lw_round_report){id == (uint32_t)last.id ? last.ns : reports[id], id};
        end_ns = round[id].ns > end_ns ? round[id].ns : end_ns;
    }
    double since_previous_ns = close_round(log, place, end_ns);
    bool is_first = log->state.reported == LW_REPORTED_NOTHING;
    log->state.reported = last.what;
    if (is_first)
        commit(log);
    else
        add_to_sums(log, round,
                    last.what == LW_REPORTED_ARRIVALS ? since_previous_ns : (double)end_ns);
}

static size_t find_round(const struct lw_barrier_log *log, int64_t number)
{
    for (uint64_t rest = log->state.open; rest; rest &= rest - 1) {
        if (round_at(log, lw_lowest_place(rest))->number == number)
            return lw_lowest_place(rest);
    }
    return NOT_OPEN;
}

/* The count that the report belongs in if it is to be left out, or else null. */
static uint64_t *find_fault(struct lw_barrier_log *log, size_t place,
                            struct lw_barrier_report report)
{
    struct lw_barrier_state *state = &log->state;
    if (report.id < 0 || (size_t)report.id >= log->record->participants || report.ns < 0 ||
        (state->reported && state->reported != report.what))
        return &state->bad_reports;
    if (place == NOT_OPEN)
        return log->has_closed && log->closed_complete && report.round == log->closed_number
                   ? &state->repeated_reports
                   : NULL;
    if (round_at(log, place)->reported != report.what)
        return &state->bad_reports;
    return reports_at(log, place)[report.id] >= 0 ? &state->repeated_reports : NULL;
}

void lw_barrier_log_report(struct lw_barrier_log *log, struct lw_barrier_report report)
{
    lw_barrier_log_revive(log);
    size_t place = find_round(log, report.round);
    uint64_t *fault = find_fault(log, place, report);
    if (fault) {
        ++*fault;
        commit(log);
        return;
    }
    bool is_new = place == NOT_OPEN;
    if (is_new)
        place = open_round(log, report);
    struct lw_open_round *round = round_at(log, place);
    if (++round->reports == log->record->participants) {
        complete_round(log, place, report);
        return;
    }
    int64_t *slot = &reports_at(log, place)[report.id];
    bool is_redone = *slot == LW_REPORT_CLEARED;
    LW_STORE(*slot, report.ns);
    if (is_redone)
        LW_STORE(round->hidden, 0);
    if (round->is_old) {
        round->late_reports++;
        log->state.late_reports++;
    }
    if (is_new || round->is_old)
        commit(log);
}

/* The round stays, so that the reports still on their way are not taken for a fault. */
static void clear_round(struct lw_barrier_log *log, size_t place)
{
    struct lw_open_round *round = round_at(log, place);
    int64_t *reports = reports_at(log, place);
    LW_STORE(round->hidden, 1);
    LW_IN_ORDER();
    round->reports = 0;
    round->is_old = false;
    for (size_t id = 0; id < log->record->participants; id++) {
        if (reports[id] >= 0)
            LW_STORE(reports[id], LW_REPORT_CLEARED);
    }
}

void lw_barrier_log_reset(struct lw_barrier_log *log, enum lw_barrier_reset how)
{
    struct lw_barrier_state old = log->state;
    bool is_removed = how == LW_BARRIER_REMOVE;
    for (uint64_t rest = old.open; rest; rest &= rest - 1) {
        size_t place = lw_lowest_place(rest);
        round_at(log, place)->late_reports = 0;
        if (how != LW_BARRIER_KEEP_OPEN)
            clear_round(log, place);
    }
    log->has_closed &= how == LW_BARRIER_KEEP_OPEN;
    log->state = (struct lw_barrier_state){.open = is_removed ? 0 : old.open,
                                           .reported = is_removed ? 0 : old.reported,
                                           .sums = old.sums ^ 1,
                                           .removed = old.removed || is_removed};
    lw_rounds_init(sums(log, log->state.sums), log->record->participants);
    commit(log);
    lw_rounds_init(sums(log, old.sums), log->record->participants);
}

void lw_barrier_log_revive(struct lw_barrier_log *log)
{
    if (!log->state.removed)
        return;
    log->state.removed = 0;
    commit(log);
}
