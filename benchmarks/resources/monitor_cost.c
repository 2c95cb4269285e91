#include "monitor_cost.h"

#include "measuring.h"

#include <lapwing/lapwing.h>

#include <dirent.h>

enum {
    PAIRS = 15,
    WAKING_TURNS = 3,
    INTERVAL_NS = 10000000,
    /* A turn leaves out the thread's start and first tick, and ends between two ticks. It is as
     * long as the monitor's longest period, so each has its share of the rarer readings. */
    LEAD_NS = INTERVAL_NS * 3 / 2,
    TICKS = 20
};

static void sleep_until(int64_t ns)
{
    struct timespec until = {ns / NS_PER_SECOND, ns % NS_PER_SECOND};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

/* The kernel lists threads by age, and encodes a thread's clock as pthread_getcpuclockid does. */
static clockid_t newest_thread_clock(void)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        err(FAILED, "cannot list the threads");
    unsigned long id = 0;
    for (const struct dirent *entry; (entry = readdir(threads));)
        id = strtoul(entry->d_name, NULL, 10);
    closedir(threads);
    return (clockid_t)(~id << 3 | 6);
}

/* Of one core, by the thread that has just been started, while this one sleeps. */
static double turn_percent(void)
{
    int64_t from = read_clock(CLOCK_MONOTONIC) + LEAD_NS;
    clockid_t clock = newest_thread_clock();
    sleep_until(from);
    int64_t before = read_clock(clock);
    sleep_until(from + (int64_t)TICKS * INTERVAL_NS);
    return 100.0 * (double)(read_clock(clock) - before) / (TICKS * INTERVAL_NS);
}

static double monitor_turn(double *samples)
{
    lapwing_monitor_options options = {.size = sizeof options, .interval_ns = INTERVAL_NS};
    lapwing_monitor_figures figures = LAPWING_INIT(lapwing_monitor_figures);
    lapwing_monitor *monitor;
    if (lapwing_monitor_create(&options, &monitor) != 0 || lapwing_monitor_start(monitor) != 0)
        errx(FAILED, "cannot start a monitor");
    double percent = turn_percent();
    lapwing_monitor_read(monitor, &figures);
    lapwing_monitor_free(monitor);
    *samples = (double)figures.samples;
    return percent;
}

static void *only_wake(void *unused)
{
    for (int64_t due = read_clock(CLOCK_MONOTONIC);;)
        sleep_until(due += INTERVAL_NS);
    return unused;
}

static int statm;

/* The least that any sampler must do: one call for the CPU time, and one for the RSS. */
static void *sample_barely(void *unused)
{
    for (int64_t due = read_clock(CLOCK_MONOTONIC);;) {
        sleep_until(due += INTERVAL_NS);
        read_clock(CLOCK_PROCESS_CPUTIME_ID);
        read_kernel_file(statm);
    }
    return unused;
}

static double floor_turn(void *(*body)(void *))
{
    pthread_t thread = start_thread(body);
    double percent = turn_percent();
    pthread_cancel(thread);
    pthread_join(thread, NULL);
    return percent;
}

struct monitor_cost measure_monitor(void)
{
    double monitor[PAIRS], samples[PAIRS], bare[PAIRS], ratios[PAIRS], waking[WAKING_TURNS];
    statm = open_kernel_file("/proc/self/statm");
    for (size_t i = 0; i < PAIRS; i++) {
        if (i % 2)
            bare[i] = floor_turn(sample_barely);
        monitor[i] = monitor_turn(&samples[i]);
        if (i % 2 == 0)
            bare[i] = floor_turn(sample_barely);
        ratios[i] = monitor[i] / bare[i];
    }
    close(statm);
    if (median(samples, PAIRS) < TICKS + 2) /* With its start's, and the first tick's. */
        errx(FAILED, "the monitor missed its turns: is the machine idle?");
    for (size_t i = 0; i < WAKING_TURNS; i++)
        waking[i] = floor_turn(only_wake);
    return (struct monitor_cost){median(ratios, PAIRS), median(monitor, PAIRS), median(bare, PAIRS),
                                 median(waking, WAKING_TURNS)};
}
