/* What one sample and a running monitor cost, in a small process and in a large one. */
#include <lapwing/lapwing.h>

#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    MISSED = 1,
    FAILED = 2,
    SAMPLES = 2001,
    WINDOWS = 3,
    TICKS = 100,
    INTERVAL_NS = 10000000,
    IDLE_THREADS = 64,
    MOST_SPINNERS = 4
};

#define MOST_SAMPLE_US 20.0
#define MOST_MONITOR_PERCENT 0.5
#define LARGE_BYTES ((size_t)2 << 30)

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return values[count / 2];
}

static double sample_us(void)
{
    static double costs[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        int64_t began = lapwing_now_ns();
        lapwing_cpu_now();
        if (lapwing_memory_rss_bytes() == LAPWING_UNKNOWN)
            errx(FAILED, "the RSS is unknown");
        costs[i] = (double)(lapwing_now_ns() - began) / 1e3;
    }
    return median(costs, SAMPLES);
}

static double cpu_ns(clockid_t clock)
{
    struct timespec used;
    clock_gettime(clock, &used);
    return (double)used.tv_sec * 1e9 + (double)used.tv_nsec;
}

static struct {
    pthread_t threads[MOST_SPINNERS];
    size_t count;
    atomic_bool stopping;
} spinners;

static void *spin(void *unused)
{
    while (!atomic_load_explicit(&spinners.stopping, memory_order_relaxed)) {
    }
    return unused;
}

static void start_thread(pthread_t *thread, void *(*body)(void *))
{
    if (pthread_create(thread, NULL, body, NULL) != 0)
        errx(FAILED, "cannot start a thread");
}

static void start_spinning(void)
{
    long cpus = sysconf(_SC_NPROCESSORS_ONLN);
    for (; spinners.count < MOST_SPINNERS && (long)spinners.count < cpus; spinners.count++)
        start_thread(&spinners.threads[spinners.count], spin);
}

static void stop_spinning(void)
{
    atomic_store(&spinners.stopping, true);
    while (spinners.count)
        pthread_join(spinners.threads[--spinners.count], NULL);
}

/* Of every thread but this one and the spinners. */
static double others_ns(void)
{
    double known = cpu_ns(CLOCK_THREAD_CPUTIME_ID);
    for (size_t i = 0; i < spinners.count; i++) {
        clockid_t clock;
        pthread_getcpuclockid(spinners.threads[i], &clock);
        known += cpu_ns(clock);
    }
    return cpu_ns(CLOCK_PROCESS_CPUTIME_ID) - known;
}

/* As a percentage of one core, while this thread sleeps. */
static double others_percent(void)
{
    int64_t began = lapwing_now_ns();
    double before = others_ns();
    usleep(TICKS * (INTERVAL_NS / 1000));
    return 100 * (others_ns() - before) / (double)(lapwing_now_ns() - began);
}

static double monitor_percent(void)
{
    lapwing_monitor_options options = {.size = sizeof options, .interval_ns = INTERVAL_NS};
    lapwing_monitor_figures figures = LAPWING_INIT(lapwing_monitor_figures);
    lapwing_monitor *monitor;
    if (lapwing_monitor_create(&options, &monitor) != 0 || lapwing_monitor_start(monitor) != 0)
        errx(FAILED, "cannot start a monitor");
    double percent = others_percent();
    lapwing_monitor_read(monitor, &figures);
    lapwing_monitor_free(monitor);
    if (figures.samples < TICKS * 9 / 10)
        errx(FAILED, "the monitor missed its turns: is the machine idle?");
    return percent;
}

static void *only_wake(void *unused)
{
    for (int tick = 0; tick < TICKS; tick++)
        usleep(INTERVAL_NS / 1000);
    return unused;
}

/* The least that any sampler must do: one call for the CPU time, and one for the RSS. */
static void *sample_barely(void *unused)
{
    char text[128];
    int statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    for (int tick = 0; tick < TICKS; tick++) {
        usleep(INTERVAL_NS / 1000);
        cpu_ns(CLOCK_PROCESS_CPUTIME_ID);
        if (pread(statm, text, sizeof text, 0) <= 0)
            err(FAILED, "cannot read /proc/self/statm");
    }
    close(statm);
    return unused;
}

static double floor_percent(void *(*body)(void *))
{
    pthread_t thread;
    start_thread(&thread, body);
    double percent = others_percent();
    pthread_join(thread, NULL);
    return percent;
}

static bool measure(const char *title, bool has_targets)
{
    double monitors[WINDOWS];
    double bare[WINDOWS];
    for (size_t i = 0; i < WINDOWS; i++) {
        monitors[i] = monitor_percent();
        bare[i] = floor_percent(sample_barely);
    }
    double sample = sample_us();
    double monitor = median(monitors, WINDOWS);
    bool met = sample <= MOST_SAMPLE_US && monitor < MOST_MONITOR_PERCENT;
    printf("%-24s %7.1f us %9.2f%% %11.2f%% %11.2f%%  %s\n", title, sample, monitor,
           median(bare, WINDOWS), floor_percent(only_wake),
           !has_targets ? ""
           : met        ? "ok"
                        : "MISS");
    return met || !has_targets;
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

int main(void)
{
    printf("%-24s %10s %10s %12s %12s\n", "resources", "a sample", "at 100 Hz", "bare sampler",
           "only waking");
    printf("%-24s %7.1f us %9.2f%%\n", "target", MOST_SAMPLE_US, MOST_MONITOR_PERCENT);
    bool met = measure("asleep", true);
    void *pages = mmap(NULL, LARGE_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (pages == MAP_FAILED)
        err(FAILED, "cannot map 2 GiB");
    met &= measure("asleep, 2 GiB resident", true);
    munmap(pages, LARGE_BYTES);
    start_spinning();
    met &= measure("busy", true);
    stop_spinning();
    for (int i = 0; i < IDLE_THREADS; i++)
        start_thread(&(pthread_t){0}, idle);
    measure("asleep, 65 threads", false);
    return met ? 0 : MISSED;
}
