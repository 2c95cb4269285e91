/* Usage: stacks_workload                      times one batch for each line of input
 *        stacks_workload BUSY IDLE SECONDS    keeps so many threads busy, and so many waiting
 *        stacks_workload SECONDS              is a bare watcher, and prints its share of a core */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    DEPTH = 24,
    FRAME_WORDS = 32,
    STEPS = 2000,
    CALLS_IN_BATCH = 8000,
    WATCH_HZ = 250
};

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Its stack is about 7 KiB deep. */
static __attribute__((noinline)) uint64_t descend(unsigned depth, uint64_t value)
{
    volatile uint64_t frame[FRAME_WORDS];
    frame[depth] = value;
    if (depth)
        return descend(depth - 1, value + 1) + frame[depth];
    for (unsigned i = 0; i < STEPS; i++)
        value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9ULL;
    return value + frame[depth];
}

static void run_batch(void)
{
    volatile uint64_t value = 0;
    for (unsigned i = 0; i < CALLS_IN_BATCH; i++)
        value = descend(DEPTH, value);
}

static void *work(void *unused)
{
    for (;;)
        run_batch();
    return unused;
}

static void *wait_for_ever(void *unused)
{
    for (;;)
        pause();
    return unused;
}

/* It wakes at the samples' rate, to read one thread's state from /proc. */
static int watch(long seconds)
{
    double start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    for (long i = 0; i < seconds * WATCH_HZ; i++) {
        usleep(1000000 / WATCH_HZ);
        char text[512];
        int file = open("/proc/thread-self/stat", O_RDONLY | O_CLOEXEC);
        if (file < 0 || read(file, text, sizeof text) <= 0 || close(file) != 0)
            return 1;
    }
    printf("%.9f\n", (seconds_on(CLOCK_PROCESS_CPUTIME_ID) - start) / (double)seconds);
    return 0;
}

/* Cores differ in speed from moment to moment, so the processes of a team share one. */
static int use_last_core(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return -1;
    for (size_t core = 0; CPU_COUNT(&cores) > 1; core++)
        CPU_CLR(core, &cores);
    return sched_setaffinity(0, sizeof cores, &cores);
}

int main(int argc, char **argv)
{
    if (argc == 2)
        return watch(strtol(argv[1], NULL, 10));
    if (argc == 4) {
        long busy = strtol(argv[1], NULL, 10), all = busy + strtol(argv[2], NULL, 10);
        pthread_t thread;
        for (long i = 0; i < all; i++)
            if (pthread_create(&thread, NULL, i < busy ? work : wait_for_ever, NULL) != 0)
                return 1;
        return (int)sleep((unsigned)strtol(argv[3], NULL, 10));
    }
    if (use_last_core() != 0)
        return 1;
    for (char line[8]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        double start = seconds_on(CLOCK_MONOTONIC);
        run_batch();
        printf("%.9f\n", seconds_on(CLOCK_MONOTONIC) - start);
    }
    return 0;
}
