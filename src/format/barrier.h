/* The record of a barrier. After its head come two copies of its sums, its window of reports, room
 * to sort one round, and then its set and its name, each with a closing NUL. */
#ifndef LW_FORMAT_BARRIER_H
#define LW_FORMAT_BARRIER_H

#include "format/layout.h"
#include "stats/rounds.h"

enum {
    LW_BARRIER_MOST_PARTICIPANTS = 65536,
    LW_BARRIER_WINDOW = 64 /* Rounds that may be open at once. */
};

/* In the window, in place of a time. */
enum {
    LW_REPORT_AWAITED = -1,
    LW_REPORT_CLEARED = -2 /* A reset took it. */
};

enum lw_reported {
    LW_REPORTED_NOTHING,
    LW_REPORTED_ARRIVALS,
    LW_REPORTED_DURATIONS
};

struct lw_barrier_state {
    uint64_t open; /* A bit for each place of the window. */
    uint64_t incomplete_rounds, late_reports, repeated_reports, bad_reports;
    uint32_t last_absent; /* One who never reported in the latest incomplete round. */
    uint32_t reported;    /* By the complete rounds. */
    uint32_t sums;        /* Which copy is current. */
    uint32_t removed;
};

struct lw_open_round {
    uint64_t serial; /* Rises as rounds open. */
    uint32_t hidden; /* It was cleared or closed before, and is not shown as incomplete. */
    uint32_t reported;
    /* Scratch from here on. */
    int64_t number;
    uint32_t reports;
    uint16_t late_reports;
    uint8_t is_old, overtakings;
};

struct lw_barrier_record {
    uint64_t participants;
    uint64_t sequence; /* The current state is at its parity. */
    struct lw_barrier_state states[2];
    struct lw_open_round window[LW_BARRIER_WINDOW];
};

/* Of some places of the window, of which there is at least one. */
static inline size_t lw_lowest_place(uint64_t places)
{
    return (size_t)__builtin_ctzll(places);
}

/* Where each later part starts, in bytes from the head. */

static inline size_t lw_barrier_sums_at(size_t participants, size_t copy)
{
    return sizeof(struct lw_barrier_record) + copy * lw_rounds_bytes(participants);
}

/* A round has an int64_t for each participant. */
static inline size_t lw_barrier_reports_at(size_t participants, size_t place)
{
    return lw_barrier_sums_at(participants, 2) + place * participants * sizeof(int64_t);
}

static inline size_t lw_barrier_scratch_at(size_t participants)
{
    return lw_barrier_reports_at(participants, LW_BARRIER_WINDOW);
}

static inline size_t lw_barrier_names_at(size_t participants)
{
    return lw_barrier_scratch_at(participants) + participants * sizeof(struct lw_round_report);
}

static_assert(sizeof(struct lw_barrier_record) == 2176, "layout");
static_assert(sizeof(struct lw_round_report) == 16, "layout");

#endif
