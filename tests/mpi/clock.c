/* Preloaded into ranks, behind Lapwing. It gives Lapwing a clock that no scheduler can disturb: a
 * thread's time moves only by the sleeps that the program asks for, and in a collective, which all
 * leave 1 us after the last has come. MPI itself keeps the real clock. Settings, in nanoseconds:
 *
 *   CLOCK_EPOCH     the wall clock less the monotonic, so that all ranks agree on it
 *   CLOCK_SKEW      added to this rank's clocks
 *   CLOCK_GAIN      what they gain in each millisecond after MPI_Init
 *   CLOCK_LINGER    how much later than the others this rank leaves a collective */
#include <dlfcn.h>
#include <errno.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SECOND_NS 1000000000
#define LATENCY_NS 1000

static int64_t origin_ns;
static _Thread_local int64_t elapsed_ns;

static int64_t setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtoll(text, NULL, 10) : 0;
}

static struct timespec timespec_of(int64_t ns)
{
    return (struct timespec){ns / SECOND_NS, ns % SECOND_NS};
}

__attribute__((constructor)) static void stop_the_clock(void)
{
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    origin_ns = now.tv_sec * SECOND_NS + now.tv_nsec;
}

static bool is_in(const void *address, const char *file)
{
    Dl_info home;
    return dladdr(address, &home) && strstr(home.dli_fname, file);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t id, struct timespec *time)
{
    if ((id != CLOCK_MONOTONIC && id != CLOCK_REALTIME) ||
        !is_in(__builtin_return_address(0), "/liblapwing.so"))
        return (int)syscall(SYS_clock_gettime, id, time);
    int64_t ns = origin_ns + elapsed_ns + elapsed_ns * setting("CLOCK_GAIN") / 1000000;
    int64_t skew_ns = setting("CLOCK_SKEW");
    *time = timespec_of(ns +
                        (id == CLOCK_REALTIME ? setting("CLOCK_EPOCH") + skew_ns : llabs(skew_ns)));
    return 0;
}

/* It waits for the real clock, so that the launcher sees nothing from the future. */
static void pass(int64_t ns)
{
    elapsed_ns += ns;
    const struct timespec until = timespec_of(origin_ns + elapsed_ns);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
}

int nanosleep(const struct timespec *time, struct timespec *left)
{
    if (!is_in(__builtin_return_address(0), program_invocation_name))
        return (int)syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, time, left);
    pass(time->tv_sec * SECOND_NS + time->tv_nsec);
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void meet(int64_t *ns, MPI_Comm comm)
{
    int64_t latest_ns;
    PMPI_Allreduce(ns, &latest_ns, 1, MPI_INT64_T, MPI_MAX, comm);
    *ns = (latest_ns > *ns ? latest_ns : *ns) + LATENCY_NS;
}

static int leave_init(int result)
{
    meet(&origin_ns, MPI_COMM_WORLD);
    return result;
}

static int leave_collective(int result, MPI_Comm comm)
{
    meet(&elapsed_ns, comm);
    pass(setting("CLOCK_LINGER"));
    return result;
}

int MPI_Init(int *argc, char ***argv)
{
    return leave_init(PMPI_Init(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return leave_init(PMPI_Init_thread(argc, argv, required, provided));
}

int MPI_Finalize(void)
{
    pass(LATENCY_NS);
    return PMPI_Finalize();
}

int MPI_Barrier(MPI_Comm comm)
{
    return leave_collective(PMPI_Barrier(comm), comm);
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    return leave_collective(PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm), comm);
}
