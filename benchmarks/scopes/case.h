/* What the scope benchmark measures. To add a case, write a workload and a row in cases.c. */
#ifndef BENCH_CASE_H
#define BENCH_CASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Runs about `scopes` scopes, and returns exactly how many. */
typedef uint64_t bench_workload(uint64_t scopes);

enum bench_measure {
    BENCH_COST,      /* One scope's time, as a multiple of two bare counter reads. */
    BENCH_COLD,      /* The same, with every cache flushed before each pass over the sites. */
    BENCH_COLD_EACH, /* The same, for scopes around bench_operator. */
    BENCH_MEMORY,    /* The recording's growth, in KiB a path. */
    BENCH_START_UP   /* A process's first scope, as a multiple of making a file and calibrating. */
};

enum bench_recorder {
    BENCH_LAPWING,
    BENCH_LAPWING_FILLING, /* With a timeline that has room for every scope. */
    BENCH_LAPWING_WRAPPED, /* With a full one of the default size. */
    BENCH_LAPWING_NVTX,    /* Through NVTX's injection hook. */
    BENCH_LAPWING_OFF,
    BENCH_OWN_TOTALS,
    BENCH_TRACY,
    BENCH_LTTNG
};

struct bench_case {
    const char *name;
    const char *description; /* In Markdown. */
    bench_workload *workload;
    const char *peer_workload; /* In its place, a function of shapes.h in a peer's module. */
    enum bench_measure measure;
    enum bench_recorder recorder;
    bool also_two_threads;
    bool has_many_paths; /* So it takes many more scopes to warm up. */
    double target;       /* The most that is acceptable, or 0 for none. */
    double amd_target;   /* Where AMD's processors have a stricter one. */
    const char *beside;  /* For a peer, the case that it is compared with. */
};

enum {
    BENCH_MISSED = 1,
    BENCH_FAILED = 2,
    BENCH_MAX_THREADS = 2
};

extern const struct bench_case bench_cases[];
extern const size_t bench_case_count;

/* Builds the names that workloads make at run time. Records nothing. */
void bench_cases_prepare(void);

/* Null in a build without NVTX's headers. */
#ifdef BENCH_NVTX_MODULE
bench_workload bench_nvtx_ascii, bench_nvtx_registered, bench_nvtx_wide, bench_nvtx_nested;
#define BENCH_NVTX(workload) workload
#else
#define BENCH_NVTX(workload) NULL
#endif

#endif
