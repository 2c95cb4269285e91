/* How fast, and in how much memory, `lapwing report` turns a timeline into a trace. */
#include "../child.h"
#include "../scratch_folder.h"
#include "../shown_row.h"
#include "../stopping.h"

#include <lapwing/lapwing.h>

#include <err.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SMALL = 5000000,
    LARGE = 50000000,
    THREADS = 2,
    EVENTS_IN_REQUEST = 100,
    FLOOR_EVENTS = 500000,
    MOST_ROUNDS = 5,
    MOST_FILE_ROUNDS = 16,
    SMALL_RUNS = 4 /* Around each large one, so that both meet the same noise. */
};

#define MOST_TIMES_FILE 0.8
#define MOST_TIMES_NULL 1.0
#define MOST_MIB 100.0
#define MOST_GROWTH 12.0 /* Ten times, within a fifth. */
#define NOISE 0.06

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

static void record(const char *recording, long events)
{
    if (fork() == 0) {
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
    await_child();
}

static double peak_mib;

/* Seconds. A warning means that events were left out. */
static double time_export(const char *recording, const char *format, const char *file)
{
    unlink("trace");
    int64_t started = lapwing_now_ns();
    if (fork() == 0) {
        if (freopen("warnings", "w", stderr))
            execl(BENCH_COMMAND, "lapwing", "report", recording, "--format", format, "-o", file,
                  NULL);
        _exit(FAILED);
    }
    peak_mib = fmax(peak_mib, await_child().mib);
    double seconds = (double)(lapwing_now_ns() - started) / 1e9;
    struct stat warnings;
    if (stat("warnings", &warnings) != 0 || warnings.st_size)
        errx(FAILED, "the trace is not whole: is there room under %s?", scratch_folder);
    return seconds;
}

/* The floor: the seconds for an event in the plainest exporter, which has nothing to read. */
static double time_printed_event(const char *path, long events)
{
    unlink("trace");
    int64_t started = lapwing_now_ns();
    FILE *file = fopen(path, "we");
    for (long i = 0; file && i < events; i++)
        fprintf(file,
                "{\"ph\":\"X\",\"name\":\"%s\",\"pid\":%d,\"tid\":%ld,\"ts\":%ld,\"dur\":%ld},\n",
                i % 2 ? "attention" : "feed forward", 12345, 12346 + i % 2, 1000000000 + 40 * i,
                20 + i % 100);
    if (!file || ferror(file) || fclose(file) != 0)
        err(FAILED, "cannot write under %s", scratch_folder);
    return (double)(lapwing_now_ns() - started) / 1e9 / (double)events;
}

static bool measure_file(const char *format)
{
    struct ratios cost = {0};
    struct stat trace = {0};
    double seconds = 0, floor_seconds = 0;
    while (cost.count < MOST_FILE_ROUNDS && !is_clear(&cost, MOST_TIMES_FILE, NOISE)) {
        double floor = time_printed_event("trace", SMALL);
        double each = time_export("small", format, "trace") / SMALL;
        stat("trace", &trace);
        add_ratio(&cost, each / floor);
        seconds += each, floor_seconds += floor;
    }
    return show_row((struct table_row){
        "export", CELL("An event in `%s`, of 5 million to a file, over an `fprintf`", format),
        CELL("%.2f times", typical_ratio(&cost)), CELL("%g times", MOST_TIMES_FILE),
        CELL("%.1fM events a second, of %.0f bytes; `fprintf` %.1fM", cost.count / seconds / 1e6,
             (double)trace.st_size / SMALL, cost.count / floor_seconds / 1e6),
        typical_ratio(&cost) > MOST_TIMES_FILE});
}

static bool measure_stream(const char *format)
{
    struct ratios cost = {0}, growth = {0};
    double seconds = 0, floor_seconds = 0;
    while (cost.count < MOST_ROUNDS &&
           !(is_clear(&cost, MOST_TIMES_NULL, NOISE) && is_clear(&growth, MOST_GROWTH, NOISE))) {
        double small = 0, large = 0, floor = 0;
        for (int run = 0; run < SMALL_RUNS; run++) {
            if (run == SMALL_RUNS / 2)
                large = time_export("large", format, "/dev/null");
            floor += time_printed_event("/dev/null", FLOOR_EVENTS) / SMALL_RUNS;
            small += time_export("small", format, "/dev/null") / SMALL_RUNS;
        }
        add_ratio(&cost, large / LARGE / floor);
        add_ratio(&growth, large / small);
        seconds += large / LARGE, floor_seconds += floor;
    }
    bool met = show_row((struct table_row){
        "export", "The same, of 50 million to `/dev/null`",
        CELL("%.2f times", typical_ratio(&cost)), CELL("%g times", MOST_TIMES_NULL),
        CELL("%.1fM events a second; `fprintf` %.1fM", cost.count / seconds / 1e6,
             cost.count / floor_seconds / 1e6),
        typical_ratio(&cost) > MOST_TIMES_NULL});
    met &= show_row((struct table_row){
        "export", "Time for ten times the events", CELL("%.1f times", typical_ratio(&growth)),
        CELL("%g times", MOST_GROWTH), "", typical_ratio(&growth) > MOST_GROWTH});
    return met;
}

int main(void)
{
    static const char *const formats[] = {"perfetto", "chrome"};
    enter_scratch_folder(FAILED);
    record("small", SMALL);
    record("large", LARGE);
    bool met = true;
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        met &= measure_file(formats[i]);
        met &= measure_stream(formats[i]);
    }
    met &= show_row((struct table_row){"export", "Peak RSS, in any of those",
                                       CELL("%.1f MiB", peak_mib), CELL("%g MiB", MOST_MIB), "",
                                       peak_mib >= MOST_MIB});
    return met ? 0 : MISSED;
}
