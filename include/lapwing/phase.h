/* Phases: scopes that also measure CPU and peak memory, and a harness that repeats one.
 * A phase costs some tens of microseconds, and is not for signal handlers. */
#ifndef LAPWING_PHASE_H
#define LAPWING_PHASE_H

#include <lapwing/scope.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One run of a phase or a benchmark. `iteration` counts from 0, and anything but 0 is a failure. */
typedef int (*lapwing_run_callback)(void *context, uint64_t iteration);

/* When to read a figure that takes milliseconds. Each choice includes the phase's start and end,
 * which are outside its time. */
typedef enum lapwing_reading_plan {
    LAPWING_READ_NEVER,    /* Unless a running monitor samples it. */
    LAPWING_READ_ENDS,     /* The peak stays unknown. */
    LAPWING_READ_POLLED,   /* A thread samples the runs, within 2% of a core. */
    LAPWING_READ_EXTRA_RUN /* A thread samples one more run, which is not timed or counted. */
} lapwing_reading_plan;

typedef struct lapwing_phase_options {
    size_t size;
    uint64_t runs;
    lapwing_run_callback after; /* Called after each run, outside its time and peaks. */
    int64_t delay_ns;           /* Slept between runs, and not after the last. */
    bool poll_memory;           /* Samples RSS each millisecond, on a thread of its own. */
    lapwing_reading_plan pss, gpu_memory;
} lapwing_phase_options;

typedef enum lapwing_peak_method {
    LAPWING_PEAK_UNKNOWN, /* The process had been larger before, and nothing sampled it. */
    LAPWING_PEAK_SAMPLED, /* The largest sample: a shorter spike may have been missed. */
    LAPWING_PEAK_EXACT    /* From the kernel's high-water mark. */
} lapwing_peak_method;

/* With no runs, `runs` and `total_ns` are 0 and the other figures are unknown. So is a percentile
 * with too few. */
typedef struct lapwing_phase_result {
    size_t size;
    uint64_t runs;   /* Those that succeeded. */
    int64_t *run_ns; /* Each one's time, in order. Freed by lapwing_phase_result_free. */
    int64_t total_ns, first_ns, min_ns, mean_ns, geomean_ns, p50_ns, p90_ns, p99_ns, max_ns;
    double cpu_cores; /* The whole process's CPU time over wall time, during the runs. */
    int64_t start_rss_bytes, end_rss_bytes, peak_rss_bytes;
    lapwing_peak_method peak_rss_method;
    int64_t start_hwm_bytes, end_hwm_bytes;                 /* The process's highest RSS so far. */
    int64_t start_pss_bytes, end_pss_bytes, peak_pss_bytes; /* This peak is sampled, */
    int64_t start_gpu_bytes, end_gpu_bytes, peak_gpu_bytes; /* as is that of its own GPU memory. */
    /* The end less the start. Each is a whole number of KiB, so never -1 unless it is unknown. */
    int64_t rss_growth_bytes, hwm_growth_bytes, pss_growth_bytes, gpu_growth_bytes;
    int callback_status; /* What a failing callback returned, or 0. */
    bool pss_estimated;  /* The process was too large for an exact PSS that holds up no mmap. */
} lapwing_phase_result;

/* Runs `callback` as the phase `name`. Null `options` mean one run, and `result` may be null.
 * A failing callback stops the phase with LAPWING_ERROR_CALLBACK, and `result` then describes the
 * runs before it. The harness measures even when recording is off. */
LAPWING_API int lapwing_phase_run(const char *name, lapwing_run_callback callback, void *context,
                                  const lapwing_phase_options *options,
                                  lapwing_phase_result *result);

LAPWING_API void lapwing_phase_result_free(lapwing_phase_result *result);

typedef struct lapwing_open_phase_ *lapwing_phase_token_;
LAPWING_API lapwing_phase_token_ lapwing_phase_open_(const char *name);
LAPWING_API void lapwing_phase_close_(lapwing_phase_token_ token);

#ifdef __cplusplus
}
#endif

/* LAPWING_PHASE(name) makes the rest of the block one run of a phase. */
#ifdef LAPWING_DISABLE
#define LAPWING_PHASE(name) LAPWING_UNUSED_(name)
#else
#ifndef __cplusplus
static inline void lapwing_phase_close_if_open_(const lapwing_phase_token_ *token)
{
    if (*token)
        lapwing_phase_close_(*token);
}
#endif
#define LAPWING_PHASE(name)                                    \
    LAPWING_GUARD_(lapwing_phase_token_, lapwing_phase_close_, \
                   (LAPWING_ON_() ? lapwing_phase_open_(name) : NULL))
#endif

#endif
