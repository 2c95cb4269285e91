/* Turns many processes' samples into a figure for each case, and reports them. */
#ifndef BENCH_RESULTS_H
#define BENCH_RESULTS_H

#include "launch.h"

enum {
    BENCH_PROCESSES = 5,
    BENCH_START_UPS = 51
};

/* A case on one number of threads. */
struct bench_figure {
    struct bench_sample *samples; /* From every process. */
    size_t sample_count;
    struct bench_sample median; /* Of the quietest ones, as the next two are. */
    double lowest, highest;
    bool is_disturbed; /* Some of those had to share their core. */
};

struct bench_result {
    const struct bench_case *row;
    const char *missing;
    bool has_failed;
    struct bench_figure figures[BENCH_MAX_THREADS];
    struct bench_counts counts;
};

static inline int bench_most_threads(const struct bench_case *row)
{
    return row->also_two_threads ? 2 : 1;
}

/* Fills in results that have only their `row`. */
void bench_gather(struct bench_result *results, size_t count);

/* Prints them, hands in their rows of the manual's table, and returns the exit status. */
int bench_report(const struct bench_result *results, size_t count);

#endif
