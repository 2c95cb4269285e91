/* The processor's cycle counter, inline for the hot path. */
#ifndef LW_OS_COUNTER_H
#define LW_OS_COUNTER_H

#include <stdint.h>

/* Meaningful only if lw_os_counter_name gives a name. It does not wait for earlier instructions,
 * so a reading can move by some nanoseconds. */
static inline uint64_t lw_os_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return 0;
#endif
}

/* A reading that follows this is made after every instruction before it. */
static inline void lw_os_counter_fence(void)
{
#if defined(__x86_64__)
    __builtin_ia32_lfence();
#elif defined(__aarch64__)
    __asm__ volatile("isb" ::: "memory");
#endif
}

#endif
