/* The parts of a CPU interval that the monitor shares with lapwing_cpu_between. */
#ifndef LW_MONITOR_CPU_H
#define LW_MONITOR_CPU_H

#include "os/cpu.h"

/* The process's CPU time, and the monotonic time at which it was that. */
struct lw_cpu_time {
    int64_t at_ns, used_ns;
};

struct lw_cpu_time lw_cpu_time_now(void);

/* NaN for an interval that is too short for the CPU clock. */
double lw_cpu_cores_between(struct lw_cpu_time from, struct lw_cpu_time to);

/* A figure that is NaN has its reason beside it. */
struct lw_system_usage {
    double utilization, steal;
    const char *unknown, *steal_unknown;
};

struct lw_system_usage lw_cpu_system_between(struct lw_os_system_cpu from,
                                             struct lw_os_system_cpu to, int64_t wall_ns);

#endif
