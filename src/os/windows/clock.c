#include "os/os.h"
#include "os/windows/win32.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#define NS_PER_SECOND 1000000000
#define NS_PER_MILLISECOND 1000000
#define HIGH_RESOLUTION_TIMER 2 /* CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, which MinGW 10 lacks. */
#define UNITS_FROM_1601_TO_1970 116444736000000000

int64_t lw_os_monotonic_ns(void)
{
    LARGE_INTEGER now, rate;
    QueryPerformanceFrequency(&rate);
    QueryPerformanceCounter(&now);
    return now.QuadPart / rate.QuadPart * NS_PER_SECOND +
           now.QuadPart % rate.QuadPart * NS_PER_SECOND / rate.QuadPart;
}

int64_t lw_os_wall_ns(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return (lw_win32_units(now) - UNITS_FROM_1601_TO_1970) * LW_WIN32_TIME_UNIT_NS;
}

/* Windows does not name its clock's source, so the processor is asked if its counter is steady. */
const char *lw_os_counter_name(void)
{
#ifdef __x86_64__
    const unsigned power_management = 0x80000007, invariant_tsc = 1U << 8;
    unsigned unused, features;
    if (__get_cpuid(power_management, &unused, &unused, &unused, &features) &&
        features & invariant_tsc)
        return "tsc";
#endif
    return NULL;
}

/* The timer is finer than the timeout, which the system rounds up to its tick of 15.6 ms. */
bool lw_win32_wait_until(int64_t monotonic_ns, HANDLE interrupt)
{
    LW_KEEP_LAST_ERROR;
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION_TIMER, TIMER_ALL_ACCESS);
    bool interrupted = false;
    for (int64_t left; !interrupted && (left = monotonic_ns - lw_os_monotonic_ns()) > 0;) {
        left = left < NS_PER_SECOND ? left : NS_PER_SECOND;
        LARGE_INTEGER from_now = {.QuadPart = -(left / LW_WIN32_TIME_UNIT_NS + 1)};
        DWORD timeout = (DWORD)(left / NS_PER_MILLISECOND + 1);
        HANDLE awaited[2];
        DWORD count = 0;
        if (interrupt)
            awaited[count++] = interrupt;
        if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE))
            awaited[count++] = timer;
        if (count)
            interrupted = WaitForMultipleObjects(count, awaited, FALSE, timeout) == WAIT_OBJECT_0 &&
                          interrupt;
        else
            Sleep(timeout);
    }
    if (timer)
        CloseHandle(timer);
    return !interrupted;
}

void lw_os_sleep_until(int64_t monotonic_ns)
{
    lw_win32_wait_until(monotonic_ns, NULL);
}
