/* The preloaded library. It knows no MPI's types, needs only the C library, and does nothing until
 * its process calls MPI. */
#include "choose.h"
#include "refuse.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

static const struct mpi_adapter *adapter;
static pthread_once_t chosen = PTHREAD_ONCE_INIT;

static void choose(void)
{
    int saved_errno = errno;
    adapter = mpi_choose_adapter();
    errno = saved_errno;
}

/* The function that `name` stands in front of, or null. It is sought only once. */
static void *target_of(void **known, const char *name)
{
    static char absent;
    void *target = __atomic_load_n(known, __ATOMIC_ACQUIRE);
    if (!target) {
        target = mpi_find_next(name);
        pthread_once(&chosen, choose);
        target = target ? target : &absent;
        __atomic_store_n(known, target, __ATOMIC_RELEASE);
    }
    return target == &absent ? NULL : target;
}

static _Noreturn void refuse_absent(const char *name)
{
    mpi_refuse("%s called %s, which none of its libraries has. Run it without --mpi.",
               program_invocation_short_name, name);
}

static void enter(struct mpi_call *call)
{
    if (adapter)
        adapter->enter(call);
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

#define NARROWED(place) narrowed.words[(place)-1]
#define EXPORTED __attribute__((visibility("default")))

#define CALL_THROUGH(target, name, arity, large)                                           \
    const mpi_word words[] = {0, EACH_##arity(ARGUMENT)};                                  \
    struct mpi_call call = {                                                               \
        .id = CALL_##name, .is_large = (large), .count = (arity), .arguments = words + 1}; \
    int (*next)(EACH_##arity(PARAMETER));                                                  \
    *(void **)&next = (target);                                                            \
    enter(&call);                                                                          \
    return leave(&call, next(EACH_##arity(ARGUMENT)))

#define WRAPPER(name, arity, ...)                       \
    EXPORTED int MPI_##name(EACH_##arity(PARAMETER));   \
    int MPI_##name(EACH_##arity(PARAMETER))             \
    {                                                   \
        static void *known;                             \
        void *target = target_of(&known, "MPI_" #name); \
        if (!target)                                    \
            refuse_absent("MPI_" #name);                \
        CALL_THROUGH(target, name, arity, false);       \
    }

/* A program may ask the loader whether its MPI has a large-count call, as mpi4py does, and ours
 * then answers for an MPI that has none. So such a call goes on in its ordinary form. */
#define LARGE_WRAPPER(name, arity, letters)                                 \
    EXPORTED int MPI_##name##_c(EACH_##arity(PARAMETER));                   \
    int MPI_##name##_c(EACH_##arity(PARAMETER))                             \
    {                                                                       \
        static void *known;                                                 \
        void *target = target_of(&known, "MPI_" #name "_c");                \
        if (target) {                                                       \
            CALL_THROUGH(target, name, arity, true);                        \
        }                                                                   \
        if (!adapter)                                                       \
            refuse_absent("MPI_" #name "_c");                               \
        struct mpi_narrowed narrowed = {.words = {EACH_##arity(ARGUMENT)}}; \
        int result = adapter->narrow(&narrowed, letters);                   \
        result = result ? result : MPI_##name(EACH_##arity(NARROWED));      \
        free(narrowed.arrays);                                              \
        return result;                                                      \
    }

MPI_CALLS(WRAPPER)

/* Elsewhere a large count takes two words. */
#if UINTPTR_MAX == UINT64_MAX
MPI_LARGE_CALLS(LARGE_WRAPPER)
#endif
