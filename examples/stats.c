/* Named stats: three threads parse batches of numbers, and add durations and plain values. */
#include <inttypes.h>
#include <lapwing/lapwing.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    WORKERS = 3,
    BATCHES = 200
};

static double parse_batch(int size)
{
    LAPWING_SCOPE("parse");
    double sum = 0;
    for (int i = 0; i < size; i++) {
        char text[32];
        snprintf(text, sizeof text, "%d.25", i);
        sum += strtod(text, NULL);
    }
    return sum;
}

static void *work(void *total)
{
    lapwing_stat *latency = lapwing_stat_get("loader", "latency");
    lapwing_stat *batch_size = lapwing_stat_get("loader", "batch size");
    for (int size = 1; size <= BATCHES; size++) {
        int64_t start = lapwing_now_ns();
        *(double *)total += parse_batch(size);
        lapwing_stat_add_duration(latency, lapwing_now_ns() - start);
        lapwing_stat_add_value(batch_size, size);
    }
    return NULL;
}

static int print_merged(void)
{
    lapwing_stat_figures sizes = LAPWING_INIT(lapwing_stat_figures);
    int error = lapwing_stat_read("loader", "batch size", &sizes);
    if (!error)
        printf("%" PRIu64 " batches, of %.1f numbers on average\n", sizes.count, sizes.mean);
    return error;
}

/* A scope's name is a stat of the global set. */
static int print_each_thread(void)
{
    lapwing_profile *profile;
    int error = lapwing_profile_capture(&profile);
    if (error)
        return error;
    lapwing_stat_figures thread = LAPWING_INIT(lapwing_stat_figures);
    for (size_t i = 0; lapwing_profile_stat_thread_at(profile, NULL, "parse", i, &thread) == 0; i++)
        printf("thread %" PRId64 " parsed %" PRIu64 " batches\n", thread.thread_id, thread.count);
    lapwing_profile_free(profile);
    return 0;
}

static int reset_and_remove(void)
{
    int error = lapwing_stat_reset("loader", NULL); // the whole set
    if (!error)
        error = lapwing_stat_remove("loader", "latency");
    if (error)
        return error;
    lapwing_stat_figures figures = LAPWING_INIT(lapwing_stat_figures);
    printf("after its removal, latency gives: %s\n",
           lapwing_strerror(lapwing_stat_read("loader", "latency", &figures)));
    return 0;
}

int main(void)
{
    pthread_t workers[WORKERS];
    double totals[WORKERS] = {0};
    for (int i = 0; i < WORKERS; i++)
        if (pthread_create(&workers[i], NULL, work, &totals[i]) != 0)
            return 1;
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);

    int error = print_merged();
    if (!error)
        error = print_each_thread();
    if (!error)
        error = lapwing_stat_print(stdout, "loader", NULL, NULL);
    if (!error)
        error = reset_and_remove();
    if (error)
        fprintf(stderr, "stats: %s\n", lapwing_strerror(error));
    return error != 0;
}
