/* NVIDIA GPUs: readings, and a range that starts and stops NVIDIA's profiler.
 * The driver's libraries are loaded on first use, so a program builds and runs without them.
 * Any thread may call these, but no signal handler. A reading waits 5 s at most for the driver to
 * start and 2 s for an answer, and then gives that as its reason. */
#ifndef LAPWING_GPU_H
#define LAPWING_GPU_H

#include <lapwing/scope.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One card or MIG instance at one moment. An unknown figure is LAPWING_UNKNOWN or NaN. */
typedef struct lapwing_gpu_reading {
    size_t size;
    int index; /* The card's number in nvidia-smi. */
    char uuid[96], name[96];
    int64_t total_bytes, free_bytes, used_bytes;
    int64_t reserved_bytes;    /* The driver's own. Where known, it is not in `used_bytes`. */
    int64_t process_bytes;     /* This process's part of `used_bytes`. */
    double utilization;        /* The share of the last 1/6 to 1 s in which any kernel ran, */
    double memory_utilization; /* and in which memory was read or written. From 0 to 1. */
    double power_watts;
    double energy_joules; /* Since the driver was loaded. */
    /* Null, or a static text that says why those figures are unknown. */
    const char *memory_unknown, *reserved_unknown, *process_unknown, *utilization_unknown,
        *power_unknown, *energy_unknown;
} lapwing_gpu_reading;

/* How many GPUs CUDA_VISIBLE_DEVICES leaves visible. `why_none` may be null; it is set to a static
 * text when there are none, and otherwise to null. */
LAPWING_API int lapwing_gpu_count(const char **why_none);

/* Reads a visible GPU. `device` counts from 0, as in CUDA. Past the last one it returns
 * LAPWING_ERROR_NOT_FOUND. */
LAPWING_API int lapwing_gpu_read(int device, lapwing_gpu_reading *reading);

LAPWING_API uint64_t lapwing_gpu_range_open_(const char *name, const char *info);
LAPWING_API void lapwing_gpu_range_close_(uint64_t token);

#ifdef __cplusplus
}
#endif

/* LAPWING_GPU_RANGE(name, info) makes the rest of the block a scope, and keeps NVIDIA's profiler
 * on in a CUDA context while any thread is in such a range there, even with recording off. `info`
 * says what is being captured, and may be null. LAPWING_DISABLE_GPU_RANGES compiles the ranges
 * alone to nothing. */
#if defined(LAPWING_DISABLE) || defined(LAPWING_DISABLE_GPU_RANGES)
#define LAPWING_GPU_RANGE(name, info) (LAPWING_UNUSED_(name), LAPWING_UNUSED_(info))
#else
#ifndef __cplusplus
static inline void lapwing_gpu_range_close_if_open_(const uint64_t *token)
{
    lapwing_gpu_range_close_(*token);
}
#endif
#define LAPWING_GPU_RANGE(name, info) \
    LAPWING_GUARD_(uint64_t, lapwing_gpu_range_close_, lapwing_gpu_range_open_(name, info))
#endif

#endif
