/* The linker sends the library's calls for its clocks here. */
#include "support/support.h"

#define WRAP_READING(name, fake)                           \
    int64_t __real_##name(void), __wrap_##name(void);      \
    int64_t __wrap_##name(void)                            \
    {                                                      \
        return clock_is_fake() ? (fake) : __real_##name(); \
    }

WRAP_READING(lw_os_monotonic_ns, read_fake_clock(CLOCK_MONOTONIC))
WRAP_READING(lw_os_wall_ns, read_fake_clock(CLOCK_REALTIME))
WRAP_READING(lw_os_process_cpu_ns, read_fake_clock(CLOCK_PROCESS_CPUTIME_ID))
WRAP_READING(lw_os_process_cpu_poll_ns, read_fake_clock(CLOCK_PROCESS_CPUTIME_ID))
WRAP_READING(lw_os_least_cpu_interval_ns, 0)

void __real_lw_os_sleep_until(int64_t monotonic_ns);
void __wrap_lw_os_sleep_until(int64_t monotonic_ns);

void __wrap_lw_os_sleep_until(int64_t monotonic_ns)
{
    if (clock_is_fake())
        sleep_on_fake_clock(CLOCK_MONOTONIC, TIMER_ABSTIME, monotonic_ns);
    else
        __real_lw_os_sleep_until(monotonic_ns);
}

int sleep_on_either_clock(clockid_t clock, int flags, const struct timespec *time, void *left)
{
    assert_true(clock == CLOCK_MONOTONIC && flags == 0 && !left);
    __wrap_lw_os_sleep_until(__wrap_lw_os_monotonic_ns() + time->tv_sec * SECOND + time->tv_nsec);
    return 0;
}
