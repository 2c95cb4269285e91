/* A job in which one rank is 10% slower than the rest. It does not use Lapwing.
 *   lapwing run --mpi -- mpirun -n 4 build/examples/straggler-openmpi */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

enum {
    STEPS = 40,
    STEP_NS = 100 * 1000 * 1000,
    SLOW_RANK = 2
};

/* A sleep stands for the work, so that the job needs no core for each rank. */
static double train(int rank)
{
    struct timespec work = {.tv_nsec = rank == SLOW_RANK ? STEP_NS + STEP_NS / 10 : STEP_NS};
    nanosleep(&work, NULL);
    return rank;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double sum = 0;
    for (int step = 0; step < STEPS; step++) {
        double gradient = train(rank);
        MPI_Allreduce(&gradient, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("The sum is %g.\n", sum);
    MPI_Finalize();
    return 0;
}
