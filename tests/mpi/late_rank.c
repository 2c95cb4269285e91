/* An MPI job in which rank 2 loses 19 ms a step, in the place that the argument names. It also
 * takes a second longer to set up. Ranks work by sleeping. */
#include <lapwing/lapwing.h>

#include <mpi.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>

static int rank;
static const char *slow_place;

static void work(const char *place)
{
    bool is_slow = rank == 2 && strcmp(place, slow_place) == 0;
    nanosleep(&(struct timespec){.tv_nsec = is_slow ? 20000000 : 1000000}, NULL);
}

static void work_in_scope(const char *name)
{
    LAPWING_SCOPE_DYNAMIC(name);
    work(name);
}

static void step(void)
{
    LAPWING_SCOPE("step");
    work_in_scope("load");
    work_in_scope("solve");
    MPI_Barrier(MPI_COMM_WORLD);
}

static void set_up(void)
{
    LAPWING_SCOPE("set up");
    nanosleep(&(struct timespec){.tv_sec = rank == 2}, NULL);
}

static void epoch(void)
{
    LAPWING_SCOPE("epoch");
    for (int i = 0; i < 30; i++) {
        work("epoch");
        step();
    }
}

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    slow_place = arguments[1];
    set_up();
    epoch();
    return MPI_Finalize();
}
