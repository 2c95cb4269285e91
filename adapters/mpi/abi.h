/* The part of MPI that an adapter uses, declared here so that it builds without one. The build
 * names the ABI. tests/mpi/abi.c holds each to its maker's mpi.h. */
#ifndef LW_MPI_ABI_H
#define LW_MPI_ABI_H

#if defined(LW_MPI_ABI_OPENMPI)

typedef struct ompi_communicator_t *MPI_Comm;
typedef struct ompi_group_t *MPI_Group;
extern struct ompi_predefined_communicator_t ompi_mpi_comm_world, ompi_mpi_comm_self,
    ompi_mpi_comm_null;
#define LW_MPI_COMM_WORLD ((MPI_Comm)(void *)&ompi_mpi_comm_world)
#define LW_MPI_COMM_SELF ((MPI_Comm)(void *)&ompi_mpi_comm_self)
#define LW_MPI_COMM_NULL ((MPI_Comm)(void *)&ompi_mpi_comm_null)
#define LW_MPI_IN_PLACE ((void *)1)
enum {
    LW_MPI_ROOT = -4,
    LW_MPI_KEYVAL_INVALID = -1,
    LW_MPI_ERR_ARG = 13,
    LW_MPI_ERR_NO_MEM = 39
};

#elif defined(LW_MPI_ABI_MPICH)

typedef int MPI_Comm;
typedef int MPI_Group;
#define LW_MPI_COMM_WORLD 0x44000000
#define LW_MPI_COMM_SELF 0x44000001
#define LW_MPI_COMM_NULL 0x04000000
#define LW_MPI_IN_PLACE ((void *)-1)
enum {
    LW_MPI_ROOT = -3,
    LW_MPI_KEYVAL_INVALID = 0x24000000,
    LW_MPI_ERR_ARG = 12,
    LW_MPI_ERR_NO_MEM = 34
};

#elif defined(LW_MPI_ABI_STANDARD)

typedef struct MPI_ABI_Comm *MPI_Comm;
typedef struct MPI_ABI_Group *MPI_Group;
#define LW_MPI_COMM_WORLD ((MPI_Comm)0x101)
#define LW_MPI_COMM_SELF ((MPI_Comm)0x102)
#define LW_MPI_COMM_NULL ((MPI_Comm)0x100)
#define LW_MPI_IN_PLACE ((void *)1)
enum {
    LW_MPI_ROOT = -4,
    LW_MPI_KEYVAL_INVALID = 0,
    LW_MPI_ERR_ARG = 13,
    LW_MPI_ERR_NO_MEM = 39
};

#else
#error "Define LW_MPI_ABI_OPENMPI, LW_MPI_ABI_MPICH or LW_MPI_ABI_STANDARD"
#endif

enum {
    LW_MPI_SUCCESS = 0,
    LW_MPI_UNDEFINED = -32766,
    LW_MPI_MAX_OBJECT_NAME = 128 /* The largest of any ABI. */
};

typedef int MPI_Comm_copy_attr_function(MPI_Comm, int, void *, void *, void *, int *);
typedef int MPI_Comm_delete_attr_function(MPI_Comm, int, void *, void *);

/* X(name, parameters...). Each returns an error, or 0. */
#define LW_MPI_FUNCTIONS(X)                                                                      \
    X(Initialized, int *)                                                                        \
    X(Finalized, int *)                                                                          \
    X(Comm_rank, MPI_Comm, int *)                                                                \
    X(Comm_size, MPI_Comm, int *)                                                                \
    X(Comm_remote_size, MPI_Comm, int *)                                                         \
    X(Comm_test_inter, MPI_Comm, int *)                                                          \
    X(Comm_get_name, MPI_Comm, char *, int *)                                                    \
    X(Comm_call_errhandler, MPI_Comm, int)                                                       \
    X(Comm_create_keyval, MPI_Comm_copy_attr_function *, MPI_Comm_delete_attr_function *, int *, \
      void *)                                                                                    \
    X(Comm_set_attr, MPI_Comm, int, void *)                                                      \
    X(Comm_get_attr, MPI_Comm, int, void *, int *)                                               \
    X(Comm_group, MPI_Comm, MPI_Group *)                                                         \
    X(Group_translate_ranks, MPI_Group, int, const int *, MPI_Group, int *)                      \
    X(Group_free, MPI_Group *)

#define LW_MPI_DECLARE(name, ...) int PMPI_##name(__VA_ARGS__);
LW_MPI_FUNCTIONS(LW_MPI_DECLARE)

#endif
