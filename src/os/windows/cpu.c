#include "os/cpu.h"

#include "os/windows/win32.h"

#include <math.h>

enum {
    TICK_NS = 15625000, /* CPU time is charged to whichever thread each tick finds running. */
    UNITS_A_TICK = TICK_NS / LW_WIN32_TIME_UNIT_NS
};

/* The kernel's time includes the idle time. */
struct lw_os_system_cpu lw_os_system_cpu_read(void)
{
    LW_KEEP_LAST_ERROR;
    FILETIME idle, kernel, user;
    if (!GetSystemTimes(&idle, &kernel, &user))
        return (struct lw_os_system_cpu){-1, -1, -1};
    int64_t busy = lw_win32_units(kernel) - lw_win32_units(idle) + lw_win32_units(user);
    return (struct lw_os_system_cpu){busy / UNITS_A_TICK, lw_win32_units(idle) / UNITS_A_TICK, -1};
}

struct lw_os_system_cpu lw_os_system_cpu_poll(void)
{
    return lw_os_system_cpu_read();
}

int64_t lw_os_system_tick_ns(void)
{
    return TICK_NS;
}

/* A thread's count may be a tick out. */
int64_t lw_os_least_cpu_interval_ns(void)
{
    return 5 * TICK_NS;
}

/* Windows counts both kinds of fault as one, and I/O to storage together with every other kind. */
struct lw_os_process_counts lw_os_process_counts_read(void)
{
    FILETIME unused, kernel = {0}, user = {0};
    GetProcessTimes(GetCurrentProcess(), &unused, &unused, &kernel, &user);
    return (struct lw_os_process_counts){.user_ns = lw_win32_units(user) * LW_WIN32_TIME_UNIT_NS,
                                         .system_ns =
                                             lw_win32_units(kernel) * LW_WIN32_TIME_UNIT_NS,
                                         .voluntary_switches = -1,
                                         .involuntary_switches = -1,
                                         .minor_faults = -1,
                                         .major_faults = -1,
                                         .read_bytes = -1,
                                         .written_bytes = -1};
}

bool lw_os_counts_io(void)
{
    return false;
}

int64_t lw_os_process_cpu_ns(void)
{
    struct lw_os_process_counts counts = lw_os_process_counts_read();
    return counts.user_ns + counts.system_ns;
}

int64_t lw_os_process_cpu_poll_ns(void)
{
    return lw_os_process_cpu_ns();
}

int64_t lw_win32_thread_cpu_ns(HANDLE thread)
{
    FILETIME unused, kernel = {0}, user = {0};
    GetThreadTimes(thread, &unused, &unused, &kernel, &user);
    return (lw_win32_units(kernel) + lw_win32_units(user)) * LW_WIN32_TIME_UNIT_NS;
}

int64_t lw_os_thread_cpu_ns(void)
{
    return lw_win32_thread_cpu_ns(GetCurrentThread());
}

/* The masks are empty for a process with threads in several groups of 64 processors. */
int64_t lw_os_affinity_count(void)
{
    LW_KEEP_LAST_ERROR;
    DWORD_PTR allowed, present;
    if (!GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present))
        return -1;
    return allowed ? __builtin_popcountll(allowed)
                   : (int64_t)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

/* A job object's CPU rate is not read. */
void lw_os_quota_find(struct lw_os_quota *quota)
{
    *quota = (struct lw_os_quota){.in_sight = false, .cores = INFINITY};
}

int64_t lw_os_quota_throttled_ns(const struct lw_os_quota *quota)
{
    (void)quota;
    return -1;
}
