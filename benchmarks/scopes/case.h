/* What the scope benchmark measures. To add a case, write a workload and a row in cases.c. */
#ifndef BENCH_CASE_H
#define BENCH_CASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Runs about `scopes` scopes, and returns exactly how many. */
typedef uint64_t bench_workload(uint64_t scopes);

enum bench_measure {
    BENCH_COST,    /* One scope's time, as a multiple of two bare counter reads. */
    BENCH_COLD,    /* The same, with the caches flushed before each pass over the sites. */
    BENCH_MEMORY,  /* The recording's growth, in KiB a path. */
    BENCH_START_UP /* A process's first scope, in milliseconds. */
};

enum bench_recorder {
    BENCH_LAPWING,
    BENCH_LAPWING_FILLING, /* With a timeline that has room for every scope. */
    BENCH_LAPWING_WRAPPED, /* With a full one of the default size. */
    BENCH_LAPWING_NVTX,    /* Through NVTX's injection hook. */
    BENCH_LAPWING_OFF,
    BENCH_OWN_TOTALS,
    BENCH_TRACY
};

struct bench_case {
    const char *name;
    int threads;
    double target; /* The most that is acceptable, or 0 for none. */
    bench_workload *workload;
    enum bench_measure measure;
    enum bench_recorder recorder;
    const char *description;
    double amd_target; /* Where AMD's processors have a stricter one. */
};

struct bench_result {
    double value, low, high;   /* The median and the quartiles, in the measure's unit. */
    double scope_ns, floor_ns; /* Medians, for BENCH_COST. */
};

/* Followed by a case's index: measure it here, and write the result to standard output. */
#define BENCH_CHILD_OPTION "--measure"

enum {
    BENCH_MISSED = 1,
    BENCH_FAILED = 2,
    BENCH_MAX_THREADS = 2,
    BENCH_BATCH_SCOPES = 2000,
    BENCH_GROUP_ROUNDS = 32,
    BENCH_ROUNDS = 31 * BENCH_GROUP_ROUNDS,
    BENCH_COLD_ROUNDS = 11 * BENCH_GROUP_ROUNDS,
    BENCH_MEMORY_SCOPES = 1000000,
    BENCH_START_UPS = 51
};

extern const struct bench_case bench_cases[];
extern const size_t bench_case_count;

/* Null in a build without NVTX's headers. */
#ifdef BENCH_NVTX_MODULE
bench_workload bench_nvtx_ascii, bench_nvtx_registered, bench_nvtx_wide, bench_nvtx_nested;
#define BENCH_NVTX(workload) workload
#else
#define BENCH_NVTX(workload) NULL
#endif

/* Builds the names that workloads make at run time. Records nothing. */
void bench_cases_prepare(void);

/* Measures a case in this process, which must be fresh and have the case's settings.
 * Exits with a message if the recording does not hold exactly the scopes that ran. */
void bench_measure(const struct bench_case *row, struct bench_result *result);

/* What a case needs and this machine lacks, or null. */
const char *bench_missing(const struct bench_case *row);

/* Measures a case in processes of its own. If one fails, it has said why. */
bool bench_launch(const struct bench_case *row, struct bench_result *result);

/* Sorts `values`, and sets the result's median and quartiles from them. */
void bench_summarise(double *values, size_t count, struct bench_result *result);

#endif
