/* Usage: stacks_workload                      times one batch for each line of input
 *        stacks_workload BUSY IDLE SECONDS    keeps so many threads busy, and so many waiting */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    DEPTH = 24,
    FRAME_WORDS = 32,
    STEPS = 2000,
    CALLS_IN_BATCH = 16000
};

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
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

int main(int argc, char **argv)
{
    if (argc == 4) {
        long busy = strtol(argv[1], NULL, 10), all = busy + strtol(argv[2], NULL, 10);
        pthread_t thread;
        for (long i = 0; i < all; i++)
            if (pthread_create(&thread, NULL, i < busy ? work : wait_for_ever, NULL) != 0)
                return 1;
        return (int)sleep((unsigned)strtol(argv[3], NULL, 10));
    }
    for (char line[8]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        double start = seconds_now();
        run_batch();
        printf("%.9f\n", seconds_now() - start);
    }
    return 0;
}
