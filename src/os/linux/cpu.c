#include "os/cpu.h"

#include "os/linux/cgroup.h"
#include "os/linux/kept.h"
#include "os/linux/procfs.h"

#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_SECOND 1000000000

/* The columns of /proc/stat. Guest time follows, and is already inside user time. */
enum {
    USER,
    NICE,
    SYSTEM,
    IDLE,
    IOWAIT,
    IRQ,
    SOFTIRQ,
    STEAL,
    COLUMNS
};

enum {
    MOST_CPUS = 8192,
    FIRST_LINE_BYTES = 256,
    BLOCK_BYTES = 512
};

static struct lw_os_system_cpu parse_first_line(const char *text)
{
    int64_t ticks[COLUMNS] = {0};
    int found = 0;
    for (const char *at = strncmp(text, "cpu ", 4) == 0 ? text + 3 : NULL;
         at && *at == ' ' && found < COLUMNS; found++) {
        char *end;
        uint64_t count = strtoull(at, &end, 10);
        if (end == at || count > INT64_MAX / COLUMNS)
            break;
        ticks[found] = (int64_t)count;
        at = end;
    }
    if (found <= IDLE)
        return (struct lw_os_system_cpu){-1, -1, -1};
    /* The kernel may move time from iowait to idle afterwards, so only their sum is a counter. */
    return (struct lw_os_system_cpu){.busy = ticks[USER] + ticks[NICE] + ticks[SYSTEM] +
                                             ticks[IRQ] + ticks[SOFTIRQ],
                                     .idle = ticks[IDLE] + ticks[IOWAIT],
                                     .steal = found > STEAL ? ticks[STEAL] : -1};
}

struct lw_os_system_cpu lw_os_system_cpu_read(void)
{
    char text[FIRST_LINE_BYTES];
    lw_procfs_read("/proc/stat", text, sizeof text);
    return parse_first_line(text);
}

struct lw_os_system_cpu lw_os_system_cpu_poll(void)
{
    char text[FIRST_LINE_BYTES];
    lw_kept_read(LW_KEPT_STAT, text, sizeof text);
    return parse_first_line(text);
}

int64_t lw_os_system_tick_ns(void)
{
    return NS_PER_SECOND / sysconf(_SC_CLK_TCK);
}

static int64_t ns_of(struct timeval time)
{
    return (int64_t)time.tv_sec * NS_PER_SECOND + (int64_t)time.tv_usec * 1000;
}

struct lw_os_process_counts lw_os_process_counts_read(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (struct lw_os_process_counts){.user_ns = ns_of(usage.ru_utime),
                                         .system_ns = ns_of(usage.ru_stime),
                                         .voluntary_switches = usage.ru_nvcsw,
                                         .involuntary_switches = usage.ru_nivcsw,
                                         .minor_faults = usage.ru_minflt,
                                         .major_faults = usage.ru_majflt,
                                         .read_bytes = (int64_t)usage.ru_inblock * BLOCK_BYTES,
                                         .written_bytes = (int64_t)usage.ru_oublock * BLOCK_BYTES};
}

/* A process that changed its user may not read the file, but is still counted. */
bool lw_os_counts_io(void)
{
    int file = lw_procfs_open("/proc/self/io", O_PATH);
    if (file >= 0)
        close(file);
    return file >= 0;
}

int64_t lw_os_thread_cpu_ns(void)
{
    struct timespec used = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (int64_t)used.tv_sec * NS_PER_SECOND + used.tv_nsec;
}

struct affinity {
    cpu_set_t sets[MOST_CPUS / CPU_SETSIZE];
};

static bool add_affinity(int64_t thread, void *context)
{
    struct affinity *all = context;
    struct affinity one;
    if (sched_getaffinity((pid_t)thread, sizeof one, one.sets) == 0)
        CPU_OR_S(sizeof one, all->sets, all->sets, one.sets);
    return true;
}

/* A thread pool may pin each thread to a CPU of its own, the caller included. */
int64_t lw_os_affinity_count(void)
{
    struct affinity all = {0};
    add_affinity(0, &all);
    lw_procfs_numbers("/proc/self/task", add_affinity, &all);
    int count = CPU_COUNT_S(sizeof all, all.sets);
    return count > 0 ? count : -1;
}

/* Version 2 has "QUOTA PERIOD" or "max PERIOD". Version 1 has a file for each, and -1 for none. */
static double quota_cores(const struct lw_cgroup *group)
{
    char text[64];
    char *rest = text;
    lw_cgroup_read(group, group->version == 2 ? "cpu.max" : "cpu.cfs_quota_us", text, sizeof text);
    int64_t quota = strtoll(text, &rest, 10);
    if (quota > 0 && group->version == 1) {
        lw_cgroup_read(group, "cpu.cfs_period_us", text, sizeof text);
        rest = text;
    }
    int64_t period = strtoll(rest, NULL, 10);
    return quota > 0 && period > 0 ? (double)quota / (double)period : INFINITY;
}

void lw_os_quota_find(struct lw_os_quota *quota)
{
    struct lw_cgroup group;
    quota->cores = INFINITY;
    quota->counters[0] = '\0';
    quota->in_sight = lw_cgroup_find(0, "cpu", &group);
    quota->version = group.version;
    for (bool more = quota->in_sight; more; more = lw_cgroup_ascend(&group)) {
        double cores = quota_cores(&group);
        if (cores >= quota->cores)
            continue;
        quota->cores = cores;
        snprintf(quota->counters, sizeof quota->counters, "%.4080s/cpu.stat", group.folder);
    }
}

int64_t lw_os_quota_throttled_ns(const struct lw_os_quota *quota)
{
    if (isinf(quota->cores))
        return quota->in_sight ? 0 : -1;
    char text[1024];
    lw_procfs_read(quota->counters, text, sizeof text);
    if (quota->version == 1)
        return lw_procfs_value(text, "throttled_time ");
    int64_t microseconds = lw_procfs_value(text, "throttled_usec ");
    return microseconds >= 0 && microseconds < INT64_MAX / 1000 ? microseconds * 1000 : -1;
}
