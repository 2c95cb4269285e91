/* Waiting for a process that a benchmark started. */
#ifndef BENCH_CHILD_H
#define BENCH_CHILD_H

#include <err.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* A benchmark's exit status. */
enum {
    MISSED = 1,
    FAILED = 2
};

struct child_cost {
    double cpu_seconds, mib;
};

/* Waits for any child, and exits unless it succeeded. */
static inline struct child_cost await_child(void)
{
    int status = 0;
    struct rusage usage;
    if (wait3(&status, 0, &usage) < 0 || status != 0)
        errx(FAILED, "a measurement failed");
    return (struct child_cost){(double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6,
                               (double)usage.ru_maxrss / 1024};
}

#endif
