/* Gives each communicator a key that all its ranks agree on, without a message. */
#ifndef LW_MPI_COMMUNICATORS_H
#define LW_MPI_COMMUNICATORS_H

#include "abi.h"
#include "calls.h"

#include <stdbool.h>

struct communicator {
    uint64_t key, members;
    uint32_t twin; /* The lowest number that no living communicator with these members had. */
    int size;      /* 0 if its collectives are not rounds. */
    uint64_t children, rounds;
    struct lw_mpi_window_record *windows[ROUND_CALL_COUNT];
    bool has_sought_window[ROUND_CALL_COUNT];
    struct communicator *next;
};

/* Call it once MPI is initialised. Until then, the others do nothing. */
void communicators_start(void);

/* Null if it cannot be had. MPI lets one thread at a time make a communicator's collective calls,
 * so the result needs no lock. */
struct communicator *communicators_find(MPI_Comm handle);

/* Every rank of the parent calls this, with MPI_COMM_NULL if it is not in the child. */
void communicators_note_child(MPI_Comm parent, MPI_Comm child);

#endif
