/* What one fresh process measures of a case. */
#ifndef BENCH_SAMPLE_H
#define BENCH_SAMPLE_H

#include "case.h"

#include <time.h>

struct bench_sample {
    double value; /* In the measure's unit. */
    double scope_ns, floor_ns;
    double control;  /* Grows when the core is shared. It is 0 where the measure has no rounds. */
    uint64_t scopes; /* All that ran, which the recording must hold. */
};

/* Followed by a case's index and a number of threads: take a sample here, and write it to standard
 * output. With no threads, run the case for callgrind to count, and give the scopes that it was to
 * count as the value. */
#define BENCH_CHILD_OPTION "--measure"
#define BENCH_COUNTED_FUNCTION "bench_counted_part"

/* This process must be fresh, and have the case's settings. */
struct bench_sample bench_measure(const struct bench_case *row, int threads);

/* Its part for the measures that time a workload in turns with the floor. */
struct bench_sample bench_time_rounds(const struct bench_case *row, bench_workload *workload,
                                      int threads);

static inline double bench_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

void bench_sort_by_control(struct bench_sample *samples, size_t count);

/* Sorts them by value. */
struct bench_sample bench_median(struct bench_sample *samples, size_t count);

#endif
