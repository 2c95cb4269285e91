/* The process's CPU and memory: between two points, at one moment, or sampled by a monitor.
 * Any thread may call these, but no signal handler. They measure even when recording is off.
 * An unknown figure is LAPWING_UNKNOWN or NaN. Memory figures leave out Lapwing's own pages. */
#ifndef LAPWING_RESOURCES_H
#define LAPWING_RESOURCES_H

#include <lapwing/phase.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A plain value: it may be copied, and be an end of any number of intervals. */
typedef struct lapwing_cpu_mark {
    int64_t counters_[24];
} lapwing_cpu_mark;

typedef struct lapwing_cpu_usage {
    size_t size;
    int64_t wall_ns, cpu_ns;    /* The CPU time is that of all the process's threads. */
    int64_t user_ns, system_ns; /* The kernel's estimate, from where each tick found a thread. */
    double cores;               /* `cpu_ns` over `wall_ns`. */
    double allowed_cores;       /* The CPUs of its affinity, or its cgroup's quota if less. */
    double utilization;         /* `cores` over `allowed_cores`. */
    double system_utilization;  /* Of all CPUs: busy over busy plus idle, with iowait as idle. */
    double system_steal;        /* The share of all their time that a hypervisor took. */
    int64_t throttled_ns;       /* How long that quota held its cgroup back, summed over CPUs. */
    int64_t voluntary_switches, involuntary_switches, minor_faults, major_faults;
    int64_t read_bytes, written_bytes; /* From and to storage, not the page cache or a socket. */
    /* Null, or a static text that says why those figures are unknown. */
    const char *cores_unknown, *system_unknown, *steal_unknown, *throttled_unknown, *io_unknown;
    const char *counts_unknown; /* Of the switches and faults. */
} lapwing_cpu_usage;

LAPWING_API lapwing_cpu_mark lapwing_cpu_now(void);

/* A null `to` is now. Marks that are out of order, or from either side of a fork, are an error. */
LAPWING_API int lapwing_cpu_between(const lapwing_cpu_mark *from, const lapwing_cpu_mark *to,
                                    lapwing_cpu_usage *usage);

/* Each takes microseconds, whatever the RSS. The high-water mark is the highest RSS so far,
 * whatever resets Lapwing has made. */
LAPWING_API int64_t lapwing_memory_rss_bytes(void);
LAPWING_API int64_t lapwing_memory_hwm_bytes(void);

/* The RSS with each shared page divided among its users. It is always exact, and takes milliseconds
 * for each GiB, during which the process's mmap and munmap calls wait. */
LAPWING_API int64_t lapwing_memory_pss_bytes(void);

/* A thread that samples the process at an interval, into series in the recording. */
typedef struct lapwing_monitor lapwing_monitor;

#define LAPWING_ALL_GPUS UINT64_MAX

typedef struct lapwing_monitor_options {
    size_t size;
    int64_t interval_ns; /* From 100 µs up. 0 is 10 ms. */
    uint64_t gpus;       /* Bit n asks for device n of lapwing_gpu_read, if there is one. */
    bool pss;            /* Also samples PSS, as often as the budget allows. */
    double pss_budget;   /* The share of one core that PSS may take, up to 1. 0 is 0.02. */
} lapwing_monitor_options;

/* From the latest start to the latest sample. Means are over time. */
typedef struct lapwing_monitor_figures {
    size_t size;
    bool running;
    uint64_t samples;
    int64_t wall_ns;
    double mean_cores, peak_cores;
    double mean_system_utilization, peak_system_utilization; /* Over spans of 200 ms. */
    int64_t mean_rss_bytes, peak_rss_bytes;
    lapwing_peak_method peak_rss_method;
    int64_t mean_pss_bytes, peak_pss_bytes;
    int gpu_count;      /* Those asked for that exist. */
    bool pss_estimated; /* The process was too large for an exact PSS that holds up no mmap. */
} lapwing_monitor_figures;

/* One GPU, as lapwing_gpu_reading describes it. Only `process` figures are this process's alone. */
typedef struct lapwing_monitor_gpu_figures {
    size_t size;
    int index;
    char uuid[96], name[96];
    int64_t mean_used_bytes, peak_used_bytes, mean_process_bytes, peak_process_bytes;
    double mean_utilization, peak_utilization, mean_power_watts, peak_power_watts;
    double
        energy_joules; /* Since the start. It is brought up to date each second, and at a stop. */
} lapwing_monitor_gpu_figures;

/* Null `options` are the defaults. It is created stopped, and freeing stops it. */
LAPWING_API int lapwing_monitor_create(const lapwing_monitor_options *options,
                                       lapwing_monitor **monitor);
LAPWING_API void lapwing_monitor_free(lapwing_monitor *monitor);

/* Each takes a sample, and a second start or stop changes nothing. A start forgets the figures so
 * far, and a stop does not wait out the interval. In a forked child the monitor is stopped. */
LAPWING_API int lapwing_monitor_start(lapwing_monitor *monitor);
LAPWING_API void lapwing_monitor_stop(lapwing_monitor *monitor);

/* While it runs, or afterwards. Past `gpu_count`, `position` gives LAPWING_ERROR_NOT_FOUND. */
LAPWING_API int lapwing_monitor_read(const lapwing_monitor *monitor,
                                     lapwing_monitor_figures *figures);
LAPWING_API int lapwing_monitor_read_gpu(const lapwing_monitor *monitor, int position,
                                         lapwing_monitor_gpu_figures *gpu);

#ifdef __cplusplus
}
#endif

#endif
