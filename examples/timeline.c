/* Keeps a timeline of two threads' batches, and saves it for Perfetto. */
#include <lapwing/lapwing.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCHES = 20,
    KEYS = 5000
};

static int compare(const void *left, const void *right)
{
    return strcmp(left, right);
}

static void *sort_batches(void *unused)
{
    char keys[KEYS][16];
    lapwing_stat *jobs = lapwing_stat_get(NULL, "job");
    lapwing_span job = lapwing_span_begin(jobs); // on a track of its own
    for (unsigned batch = 0; batch < BATCHES; batch++) {
        LAPWING_SCOPE("batch");
        unsigned count = KEYS - 200 * batch;
        LAPWING_COUNTER("keys", count); // a graph
        LAPWING_BEGIN("format");
        for (unsigned i = 0; i < count; i++)
            snprintf(keys[i], sizeof keys[i], "%u", (batch + i) * 2654435761U);
        LAPWING_NEXT("sort");
        qsort(keys, count, sizeof keys[0], compare);
        LAPWING_END();
    }
    LAPWING_INSTANT("finished"); // a mark on this thread
    lapwing_span_end(&job);
    return unused;
}

static void run_two_threads(void)
{
    pthread_t other;
    if (pthread_create(&other, NULL, sort_batches, NULL) != 0)
        abort();
    sort_batches(NULL);
    pthread_join(other, NULL);
}

int main(void)
{
    lapwing_timeline_start(16 << 20);
    run_two_threads();
    lapwing_timeline_clear(); // forget the warm-up
    run_two_threads();
    lapwing_timeline_stop();
    int error = lapwing_timeline_save("batches.pftrace", LAPWING_FORMAT_PERFETTO);
    if (error) {
        fprintf(stderr, "cannot save the trace: %s\n", lapwing_strerror(error));
        return 1;
    }
    puts("saved batches.pftrace");
}
