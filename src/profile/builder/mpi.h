/* The records of the MPI or the PyTorch adapter, held until every file has been read. */
#ifndef LW_PROFILE_BUILDER_MPI_H
#define LW_PROFILE_BUILDER_MPI_H

#include "format/mpi.h"

#include <stdbool.h>
#include <stddef.h>

struct lw_mpi_rank {
    struct lw_mpi_rank_record record;
    uint64_t file_id;
    uint32_t process;
    bool live, is_torch;
    int64_t wall_less_monotonic;
    size_t first_window, window_count;
    uint32_t job;                   /* From 1, in the order they started. */
    const struct lw_mpi_rank *lead; /* The job's lowest rank. */
};

struct lw_mpi_window {
    uint64_t members;
    uint32_t twin, successor, size;
    bool only_counts;
    const char *call, *communicator;
    uint64_t oldest, finished, entered; /* Numbers of rounds. */
    struct lw_mpi_round first[LW_MPI_FIRST_ROUNDS];
    struct lw_mpi_round *rounds; /* From `oldest`, up to `finished`. */
    const struct lw_mpi_rank *rank;
    const struct lw_mpi_window *lead; /* The lead rank's of the same barrier, or null. */
};

struct lw_mpi_records {
    bool wanted;
    uint32_t job_count;
    struct lw_mpi_rank *ranks;
    struct lw_mpi_window *windows;
    size_t rank_count, window_count;
};

static inline const struct lw_mpi_round *lw_mpi_round_at(const struct lw_mpi_window *window,
                                                         uint64_t number)
{
    return &window->rounds[number - window->oldest];
}

/* Damaged stamps give a wrong difference, never an overflow. */
static inline int64_t lw_mpi_less(int64_t later, int64_t earlier)
{
    return (int64_t)((uint64_t)later - (uint64_t)earlier);
}

static inline int64_t lw_mpi_entered_wall_ns(const struct lw_mpi_rank *rank,
                                             const struct lw_mpi_round *round)
{
    return (int64_t)((uint64_t)round->entered_ns + (uint64_t)rank->wall_less_monotonic);
}

static inline bool lw_mpi_is_sound(const struct lw_mpi_round *round)
{
    return round->inside_ns >= 0 && round->inside_ns < 0x1p55F;
}

#endif
