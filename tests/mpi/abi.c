/* Holds the adapter's declarations to an MPI's own header. The compiler refuses a type or a
 * function that the two declare differently, and the program fails if a handle differs. */
#include "mpi/abi.h"
#include "mpi/calls.h"

#include <mpi.h>

#include <assert.h>

#define SAME(name) static_assert((int)LW_MPI_##name == (int)MPI_##name, #name)
/* NOLINTBEGIN(misc-redundant-expression): the two sides are meant to be equal. */
SAME(ROOT);
SAME(KEYVAL_INVALID);
SAME(ERR_ARG);
SAME(ERR_NO_MEM);
SAME(SUCCESS);
SAME(UNDEFINED);
static_assert(LW_MPI_MAX_OBJECT_NAME >= MPI_MAX_OBJECT_NAME, "room for a name");

#define ZEROS_0
#define ZEROS_1 0
#define ZEROS_2 0, 0
#define ZEROS_3 0, ZEROS_2
#define ZEROS_4 0, ZEROS_3
#define ZEROS_5 0, ZEROS_4
#define ZEROS_6 0, ZEROS_5
#define ZEROS_7 0, ZEROS_6
#define ZEROS_8 0, ZEROS_7
#define ZEROS_9 0, ZEROS_8
#define ZEROS_12 0, 0, 0, ZEROS_9
#define TAKES(name, arity) \
    static_assert(_Generic(name(ZEROS_##arity), int : 1, default : 0), #name);
#define SAME_ARITY(name, arity, ...) TAKES(MPI_##name, arity)
MPI_CALLS(SAME_ARITY)

#if MPI_VERSION >= 4
#define SAME_LARGE_ARITY(name, arity, letters) \
    TAKES(MPI_##name##_c, arity) static_assert(sizeof(letters) == (arity) + 1, #name);
MPI_LARGE_CALLS(SAME_LARGE_ARITY)
#endif

int main(void)
{
    return LW_MPI_COMM_WORLD != MPI_COMM_WORLD || LW_MPI_COMM_SELF != MPI_COMM_SELF ||
           LW_MPI_COMM_NULL != MPI_COMM_NULL || LW_MPI_IN_PLACE != MPI_IN_PLACE;
}
/* NOLINTEND(misc-redundant-expression) */
