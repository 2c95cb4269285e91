/* Barrier stats: who keeps the others waiting. They watch the program's own barrier, and never wait
 * for anybody themselves. A barrier belongs to a set of stats, and prints and resets with it. */
#ifndef LAPWING_BARRIER_H
#define LAPWING_BARRIER_H

#include <lapwing/stat.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Good on every thread for the life of the process, through forks, resets and removal. */
typedef struct lapwing_barrier lapwing_barrier;

/* Gets or creates a barrier of 2 to 65,536 participants, whose ids count from 0. Null for any other
 * size, or if recording is off or full, and every call accepts that. */
LAPWING_OPTIONAL_API lapwing_barrier *lapwing_barrier_get(const char *set, const char *name,
                                                          int size);

/* Each participant reports once for each round, from any thread, and all report arrivals or all
 * durations. `round` is a number that they agree on and that rises, such as the loop's counter.
 * A report that is late, repeated or bad is counted and left out. */
LAPWING_OPTIONAL_API void lapwing_barrier_arrive(lapwing_barrier *barrier, int id, int64_t round);
LAPWING_OPTIONAL_API void lapwing_barrier_arrive_at(lapwing_barrier *barrier, int id, int64_t round,
                                                    int64_t stamp_ns);
LAPWING_OPTIONAL_API void lapwing_barrier_add_duration(lapwing_barrier *barrier, int id,
                                                       int64_t round, int64_t duration_ns);

/* What a reset does with a round that only some have reported. */
typedef enum lapwing_open_round {
    LAPWING_OPEN_ROUND_KEEP, /* It counts once the rest have, as after lapwing_stat_reset. */
    LAPWING_OPEN_ROUND_CLEAR /* It is forgotten, and counts only if everybody reports it anew. */
} lapwing_open_round;

/* Empties one barrier's figures. Other threads may go on reporting. */
LAPWING_OPTIONAL_API void lapwing_barrier_reset(lapwing_barrier *barrier, lapwing_open_round open);

/* Without a round, the times are LAPWING_UNKNOWN. So are the gaps, for durations. */
typedef struct lapwing_barrier_figures {
    size_t size;
    int64_t straggler; /* Its id or rank, or -1 if nobody is named. */
    uint64_t participants;
    uint64_t rounds;                         /* Complete ones, without the first. */
    uint64_t open_rounds, incomplete_rounds; /* Still awaited, and given up. */
    uint64_t ignored_reports;                /* Late, repeated or bad. */
    /* Means, from that arrival to the last. */
    int64_t gap_first_ns, gap_second_ns, gap_middle_ns, gap_second_to_last_ns;
    /* Of a round's largest report less its smallest. */
    int64_t mean_spread_ns, min_spread_ns, max_spread_ns;
} lapwing_barrier_figures;

typedef struct lapwing_participant_figures {
    size_t size;
    int64_t id; /* Or rank. */
    uint64_t times_last;
    int64_t waiting_caused_ns; /* The others' mean wait, summed over those rounds. */
    double share;              /* Of the rounds' time, from 0 to 1. */
} lapwing_participant_figures;

/* An unknown set or name gives LAPWING_ERROR_NOT_FOUND. Of several processes' barriers with one
 * name, these read that of the lowest pid. */
LAPWING_API int lapwing_profile_barrier(const lapwing_profile *profile, const char *set,
                                        const char *name, lapwing_barrier_figures *figures);

/* Walks the participants by waiting caused, most first. Past the last index it gives
 * LAPWING_ERROR_NOT_FOUND. */
LAPWING_API int lapwing_profile_participant_at(const lapwing_profile *profile, const char *set,
                                               const char *name, size_t index,
                                               lapwing_participant_figures *figures);

#ifdef LAPWING_DISABLE
/* clang-format off */
LAPWING_OPTIONAL_API lapwing_barrier *lapwing_barrier_get(const char *set, const char *name,
                                                          int size)
{ return (void)set, (void)name, (void)size, LAPWING_NULL_; }
LAPWING_OPTIONAL_API void lapwing_barrier_arrive(lapwing_barrier *barrier, int id, int64_t round)
{ (void)barrier, (void)id, (void)round; }
LAPWING_OPTIONAL_API void lapwing_barrier_arrive_at(lapwing_barrier *barrier, int id, int64_t round,
                                                    int64_t stamp_ns)
{ (void)barrier, (void)id, (void)round, (void)stamp_ns; }
LAPWING_OPTIONAL_API void lapwing_barrier_add_duration(lapwing_barrier *barrier, int id,
                                                       int64_t round, int64_t duration_ns)
{ (void)barrier, (void)id, (void)round, (void)duration_ns; }
LAPWING_OPTIONAL_API void lapwing_barrier_reset(lapwing_barrier *barrier, lapwing_open_round open)
{ (void)barrier, (void)open; }
/* clang-format on */
#endif

#ifdef __cplusplus
}
#endif

#endif
