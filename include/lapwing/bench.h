/* Benchmarks: how long a callback takes, and whether one is faster than another. */
#ifndef LAPWING_BENCH_H
#define LAPWING_BENCH_H

#include <lapwing/phase.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A run is one call, or a batch of calls if one takes under 100 microseconds. Zero is each
 * field's default. */
typedef struct lapwing_bench_options {
    size_t size;
    uint64_t runs;               /* Exactly this many timed runs of each candidate; or else */
    uint64_t min_runs, max_runs; /* from 10 to 10,000, */
    int64_t budget_ns;           /* until a second for each candidate has passed, */
    double precision;            /* or the intervals reach no further than tolerance / 4. */
    double tolerance;            /* The largest change that counts as the same: 0.02. */
    uint64_t warmup;             /* Untimed runs of each, at least 2. By default, until steady. */
    uint64_t seed;               /* Of the order in each round. By default it varies. */
    double items;                /* Handled by each call, for the throughput. */
} lapwing_bench_options;

typedef struct lapwing_candidate {
    const char *name;
    lapwing_run_callback callback; /* `iteration` counts all its calls, with the warm-up's. */
    void *context;
    double items; /* Unless 0, this replaces that of the options. */
} lapwing_candidate;

typedef enum lapwing_verdict {
    LAPWING_VERDICT_NONE, /* There is nothing to compare it with. */
    LAPWING_VERDICT_INCONCLUSIVE,
    LAPWING_VERDICT_SAME,
    LAPWING_VERDICT_FASTER,
    LAPWING_VERDICT_SLOWER
} lapwing_verdict;

/* Times are those of one call. A figure with too few runs behind it is NaN. */
typedef struct lapwing_bench_result {
    size_t size;
    uint64_t runs, calls_per_run;
    double min_ns, mean_ns, p50_ns, p90_ns, p99_ns, max_ns;
    double p50_low_ns, p50_high_ns; /* The median's 95% interval. */
    double items_per_second;        /* At the median. */

    /* Its time over the first candidate's. The intervals of all hold together at 95%. */
    lapwing_verdict verdict;
    double ratio, ratio_low, ratio_high;
    uint64_t runs_needed; /* If inconclusive, an estimate of those that would settle it; or 0. */

    int callback_status; /* What this candidate's callback returned if it failed, or 0. */
} lapwing_bench_result;

/* Benchmarks one callback, and adds the result to this process's report. `options` and `result`
 * may be null. A failing callback gives LAPWING_ERROR_CALLBACK, and `result` then describes the
 * runs before it. It measures even when recording is off. */
LAPWING_API int lapwing_bench_run(const char *name, lapwing_run_callback callback, void *context,
                                  const lapwing_bench_options *options,
                                  lapwing_bench_result *result);

/* The same for 1 to 256 candidates, which take turns in a random order. `name` may be null.
 * `results` is null or has `count` elements, of which only the first needs its `size` set. */
LAPWING_API int lapwing_bench_compare(const char *name, const lapwing_candidate *candidates,
                                      size_t count, const lapwing_bench_options *options,
                                      lapwing_bench_result *results);

#ifdef __cplusplus
}
#endif

/* Makes the compiler assume that a variable is read here, and may be changed. Give it a result so
 * that the work is not removed, or an input so that the work is not done at compile time. */
#define LAPWING_DO_NOT_OPTIMIZE(variable) __asm__ __volatile__("" : : "r"(&(variable)) : "memory")

#endif
