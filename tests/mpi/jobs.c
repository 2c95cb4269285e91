/* MPI jobs of four ranks, chosen by the first argument. Ranks work by sleeping. */
#include <lapwing/lapwing.h>

#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    RANKS = 4,
    ROUNDS = 30
};

static int rank;

static void work(int slow_rank)
{
    nanosleep(&(struct timespec){.tv_nsec = rank == slow_rank ? 20000000 : 1000000}, NULL);
}

static void rounds(MPI_Comm comm, int slow_rank)
{
    for (int i = 0; i < ROUNDS; i++) {
        work(slow_rank);
        MPI_Barrier(comm);
    }
}

/* The results show that every argument came through, those on the stack too. */
static void calls(void)
{
    for (int i = 0; i < 3; i++) {
        LAPWING_SCOPE("step");
        int sum, all[RANKS], swapped[RANKS], root = rank, left, echo;
        MPI_Request request;
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        MPI_Allreduce(&rank, &sum, 0, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        MPI_Allgather(&rank, 1, MPI_INT, all, 1, MPI_INT, MPI_COMM_WORLD);
        MPI_Alltoall(all, 1, MPI_INT, swapped, 1, MPI_INT, MPI_COMM_WORLD);
        MPI_Bcast(&root, 1, MPI_INT, 3, MPI_COMM_WORLD);
        int before = (rank + RANKS - 1) % RANKS, after = (rank + 1) % RANKS;
        MPI_Sendrecv(&rank, 1, MPI_INT, after, 7, &left, 1, MPI_INT, before, 7, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        MPI_Irecv(&echo, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
        MPI_Send(&left, 1, MPI_INT, before, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (sum != 6 || all[2] != 2 || swapped[1] != rank || root != 3 || echo != rank)
            abort();
    }
}

/* Ranks 0 and 2 make one more communicator than the others, so that their handles differ. */
static void communicators(void)
{
    MPI_Comm half, extra, copy, bridge;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    if (rank % 2 == 0)
        MPI_Comm_dup(half, &extra);
    rounds(half, rank % 2 ? 1 : 2);
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &copy);
        MPI_Comm_set_name(copy, "step");
        work(3);
        MPI_Barrier(copy);
        MPI_Comm_free(&copy);
    }
    MPI_Comm_split(MPI_COMM_WORLD, rank ? 0 : MPI_UNDEFINED, 0, &copy);
    if (rank)
        rounds(copy, 1);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank % 2 ? 2 : 3, 0, &bridge);
    MPI_Barrier(bridge);
    MPI_Barrier(MPI_COMM_SELF);
    MPI_Intercomm_merge(bridge, rank % 2, &copy);
    MPI_Comm_set_name(copy, "merged");
    rounds(copy, 0);
}

static MPI_Comm copies[2];

static void *second_thread(void *unused)
{
    rounds(copies[1], 3);
    return unused;
}

static void threads(void)
{
    pthread_t thread;
    MPI_Comm_dup(MPI_COMM_WORLD, &copies[0]);
    MPI_Comm_dup(MPI_COMM_WORLD, &copies[1]);
    pthread_create(&thread, NULL, second_thread, NULL);
    rounds(copies[0], 1);
    pthread_join(thread, NULL);
}

static void hang(void)
{
    rounds(MPI_COMM_WORLD, 1);
    if (rank == 3)
        pause();
    MPI_Barrier(MPI_COMM_WORLD);
}

static void overflow(void)
{
    for (int i = 0; i < 4200; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < 66; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &copies[0]);
        MPI_Barrier(copies[0]);
    }
}

static void slow_first(void)
{
    rounds(MPI_COMM_WORLD, 0);
}

static void slow_last(void)
{
    rounds(MPI_COMM_WORLD, 3);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } jobs[] = {{"calls", calls},        {"communicators", communicators},
                {"threads", threads},    {"hang", hang},
                {"overflow", overflow},  {"slow_first", slow_first},
                {"slow_last", slow_last}};
    int provided;
    if (strcmp(argv[1], "threads") == 0)
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    else
        MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        if (strcmp(argv[1], jobs[i].name) == 0)
            jobs[i].run();
    return MPI_Finalize();
}
