#include "support/support.h"

#include <stdatomic.h>

#define WALL_OFFSET (1700000000 * SECOND)

static bool faking;
static int spinning_cores;
static _Atomic int64_t now_ns = 1000 * SECOND;
static _Atomic int64_t cpu_ns;
static _Atomic uint64_t reads;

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

int64_t read_fake_clock(clockid_t clock)
{
    atomic_fetch_add_explicit(&reads, 1, memory_order_relaxed);
    return fake_ns(clock);
}

void sleep_on_fake_clock(clockid_t clock, int flags, int64_t ns)
{
    ns -= flags & TIMER_ABSTIME ? fake_ns(clock) : 0;
    spend_on_cores(ns > 0 ? ns : 0, spinning_cores);
}
