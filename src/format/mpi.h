/* What the MPI and PyTorch adapters record in each rank. Stamps are the rank's own monotonic
 * nanoseconds.
 *
 * PyTorch's records have types of their own and the same layout, with a process group in the place
 * of a communicator. They differ in three ways:
 * - A round is the wait for a collective, which the rank launched earlier. It is lengthened
 *   backwards by the rank's other waits since its group was last in step. So one rank may leave
 *   before another has entered, and only the lengths of their stays can be compared.
 * - A window with a capacity of 1 only counts its rounds, for a call in which not everybody waits.
 * - A window with an empty `call` only says that the rank is in the group. */
#ifndef LW_FORMAT_MPI_H
#define LW_FORMAT_MPI_H

#include "format/layout.h"

/* The name of a scope in which a PyTorch rank waits is this and then the `call`. */
#define LW_TORCH_WAIT_PREFIX "wait for ranks: "

enum {
    LW_MPI_FIRST_ROUNDS = 32,
    LW_MPI_NAME_BYTES = 64
};

/* One rank's stay in a call that none leaves before all have entered. */
struct lw_mpi_round {
    int64_t entered_ns;
    uint32_t tag;    /* A hash of the communicator and its sequence number. */
    float inside_ns; /* Set when the call returns. */
};

struct lw_mpi_rank_record {
    uint64_t job; /* A hash of the launcher's name for the job, which may repeat, and its size. */
    uint32_t rank, size;
    struct lw_mpi_round init;
    uint64_t unrecorded; /* Rounds that found no window. */
};

/* The rounds of one collective on one communicator, and on those that later take its place. */
struct lw_mpi_window_record {
    uint64_t sequence;  /* Twice the finished rounds, plus 1 while the rank is inside one. */
    uint64_t members;   /* A hash of the set of their world ranks. */
    uint32_t twin;      /* Tells apart communicators with the same members. 0 for the first. */
    uint32_t successor; /* Counts the earlier windows that differ only in `communicator`. */
    uint32_t size, capacity;
    char call[32], communicator[LW_MPI_NAME_BYTES]; /* Each ends in NUL. The second may be empty. */
    struct lw_mpi_round first[LW_MPI_FIRST_ROUNDS];
    struct lw_mpi_round latest[]; /* Round n is at n % capacity. */
};

/* The reader holds every rank's window at once, so many members get a smaller one. */
static inline uint32_t lw_mpi_window_capacity(uint32_t members)
{
    return members > 256 ? 512 : 4096;
}

/* For the window's writer: the round that is open, or else the next. */
static inline struct lw_mpi_round *lw_mpi_current_round(struct lw_mpi_window_record *window)
{
    return &window->latest[window->sequence / 2 % window->capacity];
}

static_assert(sizeof(struct lw_mpi_round) == 16, "layout");
static_assert(sizeof(struct lw_mpi_rank_record) == 40, "layout");
static_assert(sizeof(struct lw_mpi_window_record) == 640, "layout");

#endif
