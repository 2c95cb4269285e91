/* The preloaded library. It knows no MPI's types, needs only the C library, and does nothing until
 * its process calls MPI. */
#include "choose.h"
#include "refuse.h"

#include <errno.h>
#include <pthread.h>

static const struct mpi_adapter *adapter;
static pthread_once_t chosen = PTHREAD_ONCE_INIT;

static void choose(void)
{
    int saved_errno = errno;
    adapter = mpi_choose_adapter();
    errno = saved_errno;
}

static void *enter(struct mpi_call *call, const char *name)
{
    static void *targets[CALL_COUNT];
    void *target = __atomic_load_n(&targets[call->id], __ATOMIC_ACQUIRE);
    if (!target) {
        target = mpi_find_next(name);
        if (!target)
            mpi_refuse("%s called %s, which none of its libraries has. Run it without --mpi.",
                       program_invocation_short_name, name);
        pthread_once(&chosen, choose);
        __atomic_store_n(&targets[call->id], target, __ATOMIC_RELEASE);
    }
    if (adapter)
        adapter->enter(call);
    return target;
}

static int leave(struct mpi_call *call, int result)
{
    if (adapter)
        adapter->leave(call, result);
    return result;
}

#define EACH_0(F) F##_NONE
#define EACH_1(F) F(1)
#define EACH_2(F) EACH_1(F), F(2)
#define EACH_3(F) EACH_2(F), F(3)
#define EACH_4(F) EACH_3(F), F(4)
#define EACH_5(F) EACH_4(F), F(5)
#define EACH_6(F) EACH_5(F), F(6)
#define EACH_7(F) EACH_6(F), F(7)
#define EACH_8(F) EACH_7(F), F(8)
#define EACH_9(F) EACH_8(F), F(9)
#define EACH_10(F) EACH_9(F), F(10)
#define EACH_11(F) EACH_10(F), F(11)
#define EACH_12(F) EACH_11(F), F(12)
#define PARAMETER(place) mpi_word word##place
#define PARAMETER_NONE void
#define ARGUMENT(place) word##place
#define ARGUMENT_NONE

#define WRAPPER(name, arity, ...)                                                             \
    __attribute__((visibility("default"))) int MPI_##name(EACH_##arity(PARAMETER));           \
    int MPI_##name(EACH_##arity(PARAMETER))                                                   \
    {                                                                                         \
        const mpi_word words[] = {0, EACH_##arity(ARGUMENT)};                                 \
        struct mpi_call call = {.id = CALL_##name, .count = (arity), .arguments = words + 1}; \
        int (*target)(EACH_##arity(PARAMETER));                                               \
        *(void **)&target = enter(&call, "MPI_" #name);                                       \
        return leave(&call, target(EACH_##arity(ARGUMENT)));                                  \
    }

MPI_CALLS(WRAPPER)
