/* What the complete rounds of a barrier add up to, and whether they show a straggler.
 * Nothing here allocates or holds a pointer, so the sums can live in a recording, whose layout they
 * are part of. Each word is stored whole, so another thread may copy them word by word. */
#ifndef LW_STATS_ROUNDS_H
#define LW_STATS_ROUNDS_H

#include <stddef.h>
#include <stdint.h>

enum {
    LW_ROUND_BLOCKS = 16,
    LW_STRAGGLER_LEAST_ROUNDS = 20
};

/* A straggler must cost the others this share of the time, beyond what any participant does. */
#define LW_STRAGGLER_LEAST_SHARE 0.02

/* From the last participant of a round back to another. For durations, the first is the spread. */
enum lw_gap {
    LW_GAP_FIRST,
    LW_GAP_SECOND,
    LW_GAP_MIDDLE, /* The earlier of two middles. */
    LW_GAP_SECOND_TO_LAST,
    LW_GAPS
};

/* Ways to score how late a participant was. Each sums to 0 over a round. */
enum lw_lateness {
    LW_LATENESS_PLACE, /* Its place in the order: wild delays cannot hide a steady one. */
    LW_LATENESS_TIME,  /* Its time after the mean: it shows a delay that is rare but long. */
    LW_LATENESSES
};

struct lw_gap_sums {
    double total_ns, min_ns, max_ns;
};

struct lw_participant_sums {
    uint64_t times_last; /* Those who tie are all last, unless everybody ties. */
    double waiting_ns;   /* The others' mean wait, summed over the rounds in which it was last. */
    double lateness[LW_LATENESSES][LW_ROUND_BLOCKS]; /* Summed over each block of rounds. */
};

struct lw_rounds {
    uint64_t participants;
    uint64_t count;
    double total_ns;
    struct lw_gap_sums gaps[LW_GAPS];
    struct lw_participant_sums each[];
};

static inline size_t lw_rounds_bytes(size_t participants)
{
    return sizeof(struct lw_rounds) + participants * sizeof(struct lw_participant_sums);
}

/* Empties lw_rounds_bytes of memory. There are two participants or more. */
void lw_rounds_init(struct lw_rounds *rounds, size_t participants);

struct lw_round_report {
    int64_t ns; /* An arrival on any clock that the round shares, or a duration. Larger is later. */
    uint32_t participant; /* From 0. */
};

/* Adds a round, which has one report from each participant, in any order, and is sorted in place.
 * `length_ns` is the time that waiting is a share of: for arrivals the time since the round before
 * ended, and for durations the longest. It is taken to be at least the spread.
 * Give rounds in the order they happened, and leave out a job's first. */
void lw_rounds_add(struct lw_rounds *rounds, struct lw_round_report *reports, double length_ns);

enum lw_straggler_verdict {
    LW_STRAGGLER_TOO_FEW_ROUNDS,
    LW_STRAGGLER_CHANCE,    /* Nobody is later than chance explains. */
    LW_STRAGGLER_TOO_SMALL, /* Somebody is, but it costs too little to matter. */
    LW_STRAGGLER_NAMED
};

struct lw_straggler {
    enum lw_straggler_verdict verdict;
    /* Of those whose lateness chance does not explain, the one who caused most waiting. `late`
     * counts it, and those of the rest who caused over a tenth as much. */
    uint32_t participant, late;
    double chance; /* At most this often does a balanced job have anybody as late as the latest. */
};

/* Neighbouring rounds may be correlated, for up to about a twentieth of the job. */
struct lw_straggler lw_rounds_find_straggler(const struct lw_rounds *rounds);

#endif
