/* The calls that are wrapped, and what the preloaded library asks of an adapter. */
#ifndef LW_MPI_CALLS_H
#define LW_MPI_CALLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Every argument of these calls is a pointer, an integer or a handle, and takes one register or
 * stack slot. As words they pass through unchanged, whichever MPI defines their types. */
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

/* Those that MPI 4 also has with counts of 64 bits, as MPI_Allreduce_c. A rank that makes one may
 * meet a rank that makes the other, so they are one call here.
 * X(name, arguments, a letter for each) where `c` is a count, and these are arrays of counts or
 * displacements: `a` for each peer, `s` the same unless the call is in place, `r` the same at the
 * root only, and `l` for each rank of the caller's own group. */
#define MPI_LARGE_CALLS(X)               \
    X(Allreduce, 6, "..c...")            \
    X(Allgather, 7, ".c..c..")           \
    X(Alltoall, 7, ".c..c..")            \
    X(Allgatherv, 8, ".c..aa..")         \
    X(Alltoallv, 9, ".ss..aa..")         \
    X(Alltoallw, 9, ".ss..aa..")         \
    X(Bcast, 5, ".c...")                 \
    X(Reduce, 7, "..c....")              \
    X(Reduce_scatter, 6, "..l...")       \
    X(Reduce_scatter_block, 6, "..c...") \
    X(Gather, 8, ".c..c...")             \
    X(Gatherv, 9, ".c..rr...")           \
    X(Scatter, 8, ".c..c...")            \
    X(Scatterv, 9, ".rr..c...")          \
    X(Scan, 6, "..c...")                 \
    X(Exscan, 6, "..c...")               \
    X(Send, 6, ".c....")                 \
    X(Ssend, 6, ".c....")                \
    X(Recv, 7, ".c.....")                \
    X(Sendrecv, 12, ".c....c.....")      \
    X(Sendrecv_replace, 9, ".c.......")  \
    X(Mrecv, 5, ".c...")

#define MPI_CALL_ID(name, ...) CALL_##name,
enum mpi_call_id {
    MPI_CALLS(MPI_CALL_ID) CALL_COUNT
};

enum {
    ROUND_CALL_COUNT = CALL_Alltoall + 1,
    MOST_ARGUMENTS = 12
};

/* One call in progress. The adapter fills in what follows the arguments. */
struct mpi_call {
    enum mpi_call_id id;
    bool is_large;
    size_t count;
    const mpi_word *arguments;
    uint32_t scope;
    int64_t entered_ns;
    struct lw_mpi_window_record *window;
};

/* A large-count call's arguments, as its ordinary form takes them. */
struct mpi_narrowed {
    mpi_word words[MOST_ARGUMENTS];
    int *arrays; /* The caller frees it, whatever the result. */
};

/* An adapter exports one of these, as MPI_ADAPTER_SYMBOL. */
struct mpi_adapter {
    const char **family; /* Its loader sets it to the family of the MPI: "Open MPI" or "MPICH". */
    void (*enter)(struct mpi_call *call);
    void (*leave)(struct mpi_call *call, int result);
    /* `letters` are those of MPI_LARGE_CALLS. Returns 0, or the error that it has given MPI. */
    int (*narrow)(struct mpi_narrowed *call, const char *letters);
};

#define MPI_ADAPTER_SYMBOL "lapwing_private_mpi_adapter"

#endif
