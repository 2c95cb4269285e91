/* The calls that are wrapped, and what the preloaded library asks of an adapter. */
#ifndef LW_MPI_CALLS_H
#define LW_MPI_CALLS_H

#include <stddef.h>
#include <stdint.h>

/* Every argument of these calls is a pointer, an int or a handle, and takes one register or stack
 * slot. As words they pass through unchanged, whichever MPI defines their types. */
typedef uintptr_t mpi_word;

enum mpi_kind {
    MPI_KIND_START,
    MPI_KIND_TIMED,
    MPI_KIND_ROUND, /* All ranks wait for the last. The communicator is the last argument. */
    MPI_KIND_CREATE /* Makes its last argument from its first, on all ranks of the first. */
};

/* X(name, arguments, kind, for a round the place from 1 of the count that it receives, or 0) */
#define MPI_CALLS(X)                     \
    X(Barrier, 1, ROUND, 0)              \
    X(Allreduce, 6, ROUND, 3)            \
    X(Allgather, 7, ROUND, 5)            \
    X(Alltoall, 7, ROUND, 5)             \
    X(Init, 2, START, 0)                 \
    X(Init_thread, 4, START, 0)          \
    X(Finalize, 0, TIMED, 0)             \
    X(Allgatherv, 8, TIMED, 0)           \
    X(Alltoallv, 9, TIMED, 0)            \
    X(Alltoallw, 9, TIMED, 0)            \
    X(Bcast, 5, TIMED, 0)                \
    X(Reduce, 7, TIMED, 0)               \
    X(Reduce_scatter, 6, TIMED, 0)       \
    X(Reduce_scatter_block, 6, TIMED, 0) \
    X(Gather, 8, TIMED, 0)               \
    X(Gatherv, 9, TIMED, 0)              \
    X(Scatter, 8, TIMED, 0)              \
    X(Scatterv, 9, TIMED, 0)             \
    X(Scan, 6, TIMED, 0)                 \
    X(Exscan, 6, TIMED, 0)               \
    X(Send, 6, TIMED, 0)                 \
    X(Ssend, 6, TIMED, 0)                \
    X(Recv, 7, TIMED, 0)                 \
    X(Sendrecv, 12, TIMED, 0)            \
    X(Sendrecv_replace, 9, TIMED, 0)     \
    X(Probe, 4, TIMED, 0)                \
    X(Mprobe, 5, TIMED, 0)               \
    X(Mrecv, 5, TIMED, 0)                \
    X(Wait, 2, TIMED, 0)                 \
    X(Waitall, 3, TIMED, 0)              \
    X(Waitany, 4, TIMED, 0)              \
    X(Waitsome, 5, TIMED, 0)             \
    X(Win_fence, 2, TIMED, 0)            \
    X(Comm_dup, 2, CREATE, 0)            \
    X(Comm_dup_with_info, 3, CREATE, 0)  \
    X(Comm_create, 3, CREATE, 0)         \
    X(Comm_split, 4, CREATE, 0)          \
    X(Comm_split_type, 5, CREATE, 0)     \
    X(Cart_create, 6, CREATE, 0)         \
    X(Cart_sub, 3, CREATE, 0)

#define MPI_CALL_ID(name, ...) CALL_##name,
enum mpi_call_id {
    MPI_CALLS(MPI_CALL_ID) CALL_COUNT
};

enum {
    ROUND_CALL_COUNT = CALL_Alltoall + 1
};

/* One call in progress. The adapter fills in what follows the arguments. */
struct mpi_call {
    enum mpi_call_id id;
    size_t count;
    const mpi_word *arguments;
    uint32_t scope;
    int64_t entered_ns;
    struct lw_mpi_window_record *window;
};

/* An adapter exports one of these, as MPI_ADAPTER_SYMBOL. */
struct mpi_adapter {
    void (*enter)(struct mpi_call *call);
    void (*leave)(struct mpi_call *call, int result);
};

#define MPI_ADAPTER_SYMBOL "lapwing_private_mpi_adapter"

#endif
