/* Lets a program spend time in a known place, and print how much it truly was. */
#ifndef LW_TESTS_STACKS_TRUTH_H
#define LW_TESTS_STACKS_TRUTH_H

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* A function that keeps its own frame and its own name. */
#if __has_attribute(noipa)
#define APART __attribute__((noipa))
#else
#define APART __attribute__((noinline))
#endif

#define CHECK(claim) ((claim) ? (void)0 : report_false(#claim, __FILE__, __LINE__))

/* Prints the name of the function, and the nanoseconds for which the call ran and was blocked. */
#define MEASURE(function, arguments)           \
    do {                                       \
        struct moment at_call = read_moment(); \
        function(arguments);                   \
        print_truth(#function, at_call);       \
    } while (0)

static const int64_t MS = 1000000;

struct moment {
    int64_t cpu_ns, blocked_ns;
};

__attribute__((noreturn)) static inline void report_false(const char *claim, const char *file,
                                                          int line)
{
    dprintf(STDERR_FILENO, "%s:%d: %s is false, with errno %d\n", file, line, claim, errno);
    _exit(1);
}

static inline int64_t clock_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

/* A thread that waits for a CPU is not blocked. */
static inline struct moment read_moment(void)
{
    char text[100] = "", *queued;
    int file = open("/proc/thread-self/schedstat", O_RDONLY);
    CHECK(read(file, text, sizeof text - 1) > 0 && close(file) == 0);
    (void)strtoll(text, &queued, 10);
    struct moment now = {clock_ns(CLOCK_THREAD_CPUTIME_ID), clock_ns(CLOCK_MONOTONIC)};
    now.blocked_ns -= now.cpu_ns + strtoll(queued, NULL, 10);
    return now;
}

static inline void print_truth(const char *function, struct moment before)
{
    struct moment now = read_moment();
    dprintf(STDOUT_FILENO, "%s %lld %lld\n", function, (long long)(now.cpu_ns - before.cpu_ns),
            (long long)(now.blocked_ns - before.blocked_ns));
}

/* The caller's own time, but for a system call in every hundred microseconds or so. */
#define SPIN(ns)                                                      \
    for (int64_t spin_end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + (ns); \
         clock_ns(CLOCK_THREAD_CPUTIME_ID) < spin_end;)               \
        for (int spin_turn = 0; spin_turn < 200000; spin_turn++)      \
    __asm__ volatile("")

/* The coarse clock moves on each of the kernel's ticks. This waits for that, and `ns` more. */
static inline void spin_past_tick(int64_t ns)
{
    for (int64_t last = clock_ns(CLOCK_MONOTONIC_COARSE); clock_ns(CLOCK_MONOTONIC_COARSE) == last;)
        continue;
    for (int64_t end = clock_ns(CLOCK_MONOTONIC) + ns; clock_ns(CLOCK_MONOTONIC) < end;)
        continue;
}

static inline void sleep_ns(int64_t ns)
{
    struct timespec time = {ns / (1000 * MS), ns % (1000 * MS)};
    CHECK(nanosleep(&time, NULL) == 0);
}

#endif
