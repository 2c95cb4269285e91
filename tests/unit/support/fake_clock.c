/* The tests link the library statically, so it calls these in place of the C library's. */
#include "support/support.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define WALL_OFFSET (1700000000 * SECOND)

static bool faking;
static int spinning_cores;
static _Atomic int64_t now_ns = 1000 * SECOND;
static _Atomic int64_t cpu_ns;
static _Atomic uint64_t reads;
static int (*real_gettime)(clockid_t, struct timespec *);
static int (*real_nanosleep)(clockid_t, int, const struct timespec *, struct timespec *);

__attribute__((constructor)) static void find_real_clock(void)
{
    *(void **)&real_gettime = dlsym(RTLD_NEXT, "clock_gettime");
    *(void **)&real_nanosleep = dlsym(RTLD_NEXT, "clock_nanosleep");
}

void use_fake_clock(void)
{
    set_setting("LAPWING_CYCLE_COUNTER", "0");
    faking = true;
}

bool clock_is_fake(void)
{
    return faking;
}

uint64_t fake_clock_reads(void)
{
    return atomic_load_explicit(&reads, memory_order_relaxed);
}

void spend_on_cores(int64_t ns, int cores)
{
    /* Relaxed, or ThreadSanitizer would take the clock for synchronisation and miss races. */
    atomic_fetch_add_explicit(&now_ns, ns, memory_order_relaxed);
    atomic_fetch_add_explicit(&cpu_ns, ns * cores, memory_order_relaxed);
}

void spend(int64_t ns)
{
    spend_on_cores(ns, 1);
}

void spin_during_sleeps(int cores)
{
    spinning_cores = cores;
}

static int64_t fake_ns(clockid_t clock)
{
    int64_t now = atomic_load_explicit(&now_ns, memory_order_relaxed);
    switch (clock) {
    case CLOCK_MONOTONIC:
        return now;
    case CLOCK_REALTIME:
        return now + WALL_OFFSET;
    case CLOCK_PROCESS_CPUTIME_ID:
        return atomic_load_explicit(&cpu_ns, memory_order_relaxed);
    default:
        return 0;
    }
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!faking)
        return real_gettime ? real_gettime(clock, time)
                            : (int)syscall(SYS_clock_gettime, clock, time);
    atomic_fetch_add_explicit(&reads, 1, memory_order_relaxed);
    int64_t ns = fake_ns(clock);
    *time = (struct timespec){ns / SECOND, ns % SECOND};
    return 0;
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
    if (!faking)
        return real_nanosleep(clock, flags, time, left);
    int64_t ns = time->tv_sec * SECOND + time->tv_nsec;
    ns -= flags & TIMER_ABSTIME ? fake_ns(clock) : 0;
    spend_on_cores(ns > 0 ? ns : 0, spinning_cores);
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
