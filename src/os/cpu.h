/* The system's and this process's CPU counters. A count that the system does not give is -1. */
#ifndef LW_OS_CPU_H
#define LW_OS_CPU_H

#include "os/os.h"

/* Summed over every CPU, in the kernel's ticks. `idle` includes waiting for I/O. */
struct lw_os_system_cpu {
    int64_t busy, idle, steal;
};

struct lw_os_system_cpu lw_os_system_cpu_read(void);
struct lw_os_system_cpu lw_os_system_cpu_poll(void); /* It keeps a descriptor open. */
int64_t lw_os_system_tick_ns(void);

/* Since the process began. */
struct lw_os_process_counts {
    int64_t user_ns, system_ns;
    int64_t voluntary_switches, involuntary_switches, minor_faults, major_faults;
    int64_t read_bytes, written_bytes; /* To and from storage. */
};

struct lw_os_process_counts lw_os_process_counts_read(void);

/* If not, those bytes stay at 0. */
bool lw_os_counts_io(void);

int64_t lw_os_thread_cpu_ns(void);

/* How many CPUs at least one of the process's threads may run on. */
int64_t lw_os_affinity_count(void);

/* The tightest CPU quota of the process's control group and of those above it. */
struct lw_os_quota {
    bool in_sight; /* The groups could be read. */
    double cores;  /* INFINITY if there is none. */
    int version;
    char counters[LW_PATH_BYTES]; /* The file that says how long that group was throttled. */
};

void lw_os_quota_find(struct lw_os_quota *quota);
int64_t lw_os_quota_throttled_ns(const struct lw_os_quota *quota);

#endif
