/* Known loads on the real kernel. */
#ifndef LW_TESTS_LOADS_H
#define LW_TESTS_LOADS_H

#include "support/support.h"

#include <sys/mman.h>
#include <time.h>

static inline int64_t thread_cpu_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * SECOND + used.tv_nsec;
}

/* It takes this much CPU however loaded the machine is. */
static inline void burn_for(int64_t ns)
{
    for (int64_t until = thread_cpu_ns() + ns; thread_cpu_ns() < until;) {
    }
}

static inline void sleep_for(int64_t ns)
{
    nanosleep(&(struct timespec){ns / SECOND, ns % SECOND}, NULL);
}

/* The kernel fills the pages, so a sanitizer adds none of its own. */
static inline void *hold(int64_t bytes, int sharing)
{
    void *pages = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE,
                       sharing | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    assert_true(pages != MAP_FAILED);
    if (EMULATED) /* qemu drops MAP_POPULATE. */
        memset(pages, 1, (size_t)bytes);
    return pages;
}

static inline void spike_for(int64_t bytes, int64_t ns)
{
    void *pages = hold(bytes, MAP_PRIVATE);
    sleep_for(ns);
    munmap(pages, (size_t)bytes);
}

#endif
