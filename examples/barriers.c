/* Four threads work in step, and one has been dealt more than its share. The report names it. */
#include <lapwing/lapwing.h>

#include <inttypes.h>
#include <pthread.h>
#include <time.h>

enum {
    WORKERS = 4,
    STEPS = 100
};

static const int batch_sizes[WORKERS] = {32, 32, 40, 32};
static pthread_barrier_t all_done;

/* Stands for a worker that waits while its device computes. */
static void train(int batch_size)
{
    LAPWING_SCOPE("train");
    nanosleep(&(struct timespec){.tv_nsec = batch_size * 200000L}, NULL);
}

static void *work(void *argument)
{
    int id = *(const int *)argument;
    lapwing_barrier *gradients = lapwing_barrier_get("trainer", "gradients", WORKERS);
    for (int step = 0; step < STEPS; step++) {
        train(batch_sizes[id]);
        lapwing_barrier_arrive(gradients, id, step);
        pthread_barrier_wait(&all_done);
    }
    return NULL;
}

static int print_straggler(void)
{
    lapwing_profile *profile;
    int error = lapwing_profile_capture(&profile);
    if (error)
        return error;
    lapwing_barrier_figures figures = LAPWING_INIT(lapwing_barrier_figures);
    if (lapwing_profile_barrier(profile, "trainer", "gradients", &figures) == 0 &&
        figures.straggler >= 0)
        printf("\nworker %" PRId64 " needs a smaller batch\n", figures.straggler);
    lapwing_profile_free(profile);
    return 0;
}

int main(void)
{
    pthread_t threads[WORKERS];
    int ids[WORKERS];
    if (pthread_barrier_init(&all_done, NULL, WORKERS) != 0)
        return 1;
    for (int id = 0; id < WORKERS; id++) {
        ids[id] = id;
        if (pthread_create(&threads[id], NULL, work, &ids[id]) != 0)
            return 1;
    }
    for (int id = 0; id < WORKERS; id++)
        pthread_join(threads[id], NULL);

    int error = lapwing_stat_print(stdout, "trainer", NULL, NULL);
    if (!error)
        error = print_straggler();
    if (error)
        fprintf(stderr, "barriers: %s\n", lapwing_strerror(error));
    return error ? 1 : 0;
}
