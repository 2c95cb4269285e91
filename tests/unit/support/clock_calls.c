/* The tests link the library statically, so it calls these in place of the C library's. */
#include "support/support.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

static int (*real_gettime)(clockid_t, struct timespec *);
static int (*real_nanosleep)(clockid_t, int, const struct timespec *, struct timespec *);

__attribute__((constructor)) static void find_real_clock(void)
{
    *(void **)&real_gettime = dlsym(RTLD_NEXT, "clock_gettime");
    *(void **)&real_nanosleep = dlsym(RTLD_NEXT, "clock_nanosleep");
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!clock_is_fake())
        return real_gettime ? real_gettime(clock, time)
                            : (int)syscall(SYS_clock_gettime, clock, time);
    int64_t ns = read_fake_clock(clock);
    *time = (struct timespec){ns / SECOND, ns % SECOND};
    return 0;
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
    if (!clock_is_fake())
        return real_nanosleep(clock, flags, time, left);
    sleep_on_fake_clock(clock, flags, time->tv_sec * SECOND + time->tv_nsec);
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
