/* Barriers in the profile model. */
#ifndef LW_PROFILE_BARRIER_H
#define LW_PROFILE_BARRIER_H

#include "stats/rounds.h"

#include <stdbool.h>

enum lw_barrier_kind {
    LW_BARRIER_OF_ARRIVALS,
    LW_BARRIER_OF_DURATIONS
};

struct lw_barrier_participant {
    int64_t id; /* Or rank. */
    uint64_t times_last;
    double waiting_ns; /* The others' mean wait, summed over the rounds in which it was last. */
};

/* Over the rounds. NaN without any. */
struct lw_barrier_gap {
    double mean_ns, min_ns, max_ns;
};

/* Rounds and reports that are in no figure. */
struct lw_barrier_faults {
    uint64_t incomplete_rounds; /* Given up, since somebody never reported. */
    uint64_t late_reports, repeated_reports, bad_reports;
};

/* Where a straggler spends the time that the other ranks spend waiting. */
struct lw_barrier_loss {
    double ns;      /* Beyond the others' mean, over the whole job. 0 if no place stands out. */
    uint32_t scope; /* An index into `scopes`, or LW_NO_INDEX for outside every scope. */
};

struct lw_barrier {
    const char *set, *name; /* The global set's name is empty. */
    int64_t pid;            /* -1 if it spans processes. */
    bool of_ranks;          /* Its participants are ranks, not ids that the program chose. */
    enum lw_barrier_kind kind;
    uint64_t rounds; /* Complete ones, without the first. */
    double total_ns; /* Their length. */
    struct lw_barrier_gap gaps[LW_GAPS];

    struct lw_barrier_participant *participants; /* All of them, by waiting caused, most first. */
    size_t participant_count;

    enum lw_straggler_verdict verdict;
    size_t suspect; /* An index into `participants`, if `late` is not 0. */
    double chance;  /* Of anybody being so late in a balanced job. */
    size_t late;    /* How many are later than chance explains. */
    struct lw_barrier_loss loss;

    struct lw_barrier_faults faults;
    uint64_t open_rounds; /* Some have reported, and the rest still may. */
    int64_t *awaited;     /* Who has not reported in the oldest of those. The profile frees it. */
    size_t awaited_count;
    uint64_t open_round; /* Of ranks: which that is, from 1. A saved report has 0. */
};

/* Null unless one is named. */
static inline const struct lw_barrier_participant *
lw_barrier_straggler(const struct lw_barrier *barrier)
{
    return barrier->verdict == LW_STRAGGLER_NAMED ? &barrier->participants[barrier->suspect] : NULL;
}

/* The share of the rounds' time that the others waited for it. */
static inline double lw_barrier_share(const struct lw_barrier *barrier,
                                      const struct lw_barrier_participant *participant)
{
    return barrier->total_ns > 0 ? participant->waiting_ns / barrier->total_ns : 0;
}

#endif
