/* The least that a timer in a shared library can do: two calls that each read the counter. */
#ifndef BENCH_BARE_CALLS_H
#define BENCH_BARE_CALLS_H

#include <lapwing/base.h>

static inline uint64_t bench_read_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return (uint64_t)lapwing_now_ns();
#endif
}

/* What follows this starts after every instruction before it. */
static inline void bench_fence(void)
{
#if defined(__x86_64__)
    __asm__ volatile("lfence" ::: "memory");
#elif defined(__aarch64__)
    __asm__ volatile("isb" ::: "memory");
#endif
}

LAPWING_API void bench_bare_open(void);
LAPWING_API uint64_t bench_bare_close(void);

#endif
