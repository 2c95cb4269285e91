/* The work that every tool measures. Its time is in proportion to `steps`. */
#ifndef BENCH_WORK_H
#define BENCH_WORK_H

#include <stdint.h>

/* Each step waits for the last, and updates a table that fits a core's own cache. */
static inline uint64_t work(uint64_t steps)
{
    static uint64_t table[1 << 13];
    uint64_t state = 1;
    for (uint64_t i = 0; i < steps; i++) {
        state = state * 6364136223846793005U + table[state >> 51] + 1;
        table[(state >> 20) & 0x1fff] = state;
    }
    return state;
}

#endif
