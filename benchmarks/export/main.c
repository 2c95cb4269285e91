/* How fast, and in how much memory, `lapwing report` turns a timeline into a trace. */
#include "../scratch_folder.h"

#include <lapwing/lapwing.h>

#include <err.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MISSED = 1,
    FAILED = 2
};

enum {
    SMALL = 5000000,
    LARGE = 50000000,
    THREADS = 2,
    EVENTS_IN_REQUEST = 100,
    ROUNDS = 3,
    SMALL_RUNS = 4 /* Around each large one, so that both meet the same noise. */
};

#define LEAST_EVENTS_A_SECOND 5e6
#define MOST_MIB 100.0
#define MOST_GROWTH 12.0 /* Ten times, within a fifth. */

/* 96 scopes, a lap, a span, a counter's value and an instant. */
static void serve_request(lapwing_stat *requests, long number)
{
    lapwing_span span = lapwing_span_begin(requests);
    LAPWING_LAP("request", (uint64_t)number);
    LAPWING_COUNTER("queue depth", (double)(number % 1000) / 7);
    for (int layer = 0; layer < 32; layer++) {
        LAPWING_SCOPE("layer");
        LAPWING_BEGIN("attention");
        LAPWING_NEXT("feed forward");
        LAPWING_END();
    }
    LAPWING_INSTANT("reply");
    lapwing_span_end(&span);
}

static void *serve(void *count)
{
    lapwing_stat *requests = lapwing_stat_get("server", "request");
    for (long number = 0; number < *(long *)count; number++)
        serve_request(requests, number);
    return NULL;
}

static struct rusage await(pid_t child)
{
    int status = 0;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0)
        errx(FAILED, "a measurement failed");
    return usage;
}

static void record(const char *recording, long events)
{
    pid_t child = fork();
    if (child == 0) {
        unsetenv("LAPWING_ENABLE");
        setenv("LAPWING_OUTPUT", recording, 1);
        setenv("LAPWING_TIMELINE", "1G", 1);
        long requests = events / EVENTS_IN_REQUEST / THREADS;
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++)
            if (pthread_create(&threads[i], NULL, serve, &requests) != 0)
                _exit(FAILED);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
        _exit(0);
    }
    await(child);
}

struct cost {
    double seconds, mib;
    double all_seconds; /* A short run is likelier to be lucky, so growth compares sums. */
};

/* Keeps the shortest time and the largest peak. A warning means that events were left out. */
static void measure(struct cost *cost, const char *recording, const char *format, const char *file)
{
    unlink("trace");
    int64_t started = lapwing_now_ns();
    pid_t child = fork();
    if (child == 0) {
        if (freopen("warnings", "w", stderr))
            execl(BENCH_COMMAND, "lapwing", "report", recording, "--format", format, "-o", file,
                  NULL);
        _exit(FAILED);
    }
    double mib = (double)await(child).ru_maxrss / 1024;
    double seconds = (double)(lapwing_now_ns() - started) / 1e9;
    struct stat warnings;
    if (stat("warnings", &warnings) != 0 || warnings.st_size)
        errx(FAILED, "the trace is not whole: is there room under %s?", scratch_folder);
    cost->seconds = seconds < cost->seconds ? seconds : cost->seconds;
    cost->all_seconds += seconds;
    cost->mib = mib > cost->mib ? mib : cost->mib;
}

/* The floor of saving a trace: the same number of bytes, merely written. */
static double time_plain_write(off_t bytes)
{
    static const char block[256 << 10];
    unlink("trace");
    int64_t started = lapwing_now_ns();
    FILE *file = fopen("trace", "we");
    for (off_t written = 0; file && written < bytes; written += (off_t)sizeof block)
        fwrite(block, sizeof block, 1, file);
    if (!file || ferror(file) || fclose(file) != 0)
        err(FAILED, "cannot write under %s", scratch_folder);
    return (double)(lapwing_now_ns() - started) / 1e9;
}

static bool print_row(const char *format, const char *to, double events, struct cost cost)
{
    bool met = events / cost.seconds >= LEAST_EVENTS_A_SECOND && cost.mib < MOST_MIB;
    printf("%-9s %-10s %3.0fM %8.2f s %9.1fM %6.1f MiB  %s\n", format, to, events / 1e6,
           cost.seconds, events / cost.seconds / 1e6, cost.mib, met ? "ok" : "MISS");
    return met;
}

static bool measure_format(const char *format)
{
    struct cost small = {.seconds = INFINITY}, large = small, saved = small;
    for (int round = 0; round < ROUNDS; round++) {
        for (int run = 0; run < SMALL_RUNS; run++) {
            if (run == SMALL_RUNS / 2)
                measure(&large, "large", format, "/dev/null");
            measure(&small, "small", format, "/dev/null");
        }
    }
    struct stat trace = {0};
    double plain = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        measure(&saved, "small", format, "trace");
        stat("trace", &trace);
        plain = fmin(plain, time_plain_write(trace.st_size));
    }
    bool met = print_row(format, "a file", SMALL, saved);
    met &= print_row(format, "/dev/null", SMALL, small);
    met &= print_row(format, "/dev/null", LARGE, large);
    double growth = large.all_seconds / (small.all_seconds / SMALL_RUNS);
    printf("%-9s %.0f bytes an event; merely writing that file takes %.2f s\n", format,
           (double)trace.st_size / SMALL, plain);
    printf("%-9s ten times the events take %.1f times as long  %s\n", format, growth,
           growth <= MOST_GROWTH ? "ok" : "MISS");
    return met && growth <= MOST_GROWTH;
}

int main(void)
{
    enter_scratch_folder(FAILED);
    setvbuf(stdout, NULL, _IOLBF, 0);
    record("small", SMALL);
    record("large", LARGE);

    printf("%-9s %-8s %6s %10s %10s %10s\n", "format", "to", "events", "time", "a second", "peak");
    bool met = measure_format("perfetto");
    met &= measure_format("chrome");
    printf("Targets: %.0fM events a second, under %.0f MiB, and at most %.0f times as long.\n",
           LEAST_EVENTS_A_SECOND / 1e6, MOST_MIB, MOST_GROWTH);
    return met ? 0 : MISSED;
}
