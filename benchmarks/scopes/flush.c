#include "flush.h"

#include "bare_calls.h"
#include "case.h"
#include "repeat.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CACHE_LINE = 64,
    /* Four times the last level that a Zen core can use. Twice gives nearly the same figure. */
    ALL_CACHES_BYTES = 128 << 20,
    USUAL_L2_BYTES = 1 << 20
};

static void read_through(char **buffer, size_t bytes)
{
    if (!*buffer) {
        *buffer = malloc(bytes);
        if (!*buffer)
            err(BENCH_FAILED, "cannot allocate a buffer to flush the caches with");
        memset(*buffer, 1, bytes);
    }
    const volatile char *weights = *buffer;
    for (size_t i = 0; i < bytes; i += CACHE_LINE)
        (void)weights[i];
}

void bench_flush_caches(void)
{
    static char *buffer;
    read_through(&buffer, ALL_CACHES_BYTES);
}

static uint64_t read_counter_in_order(void)
{
    bench_fence();
    uint64_t ticks = bench_read_counter();
    bench_fence();
    return ticks;
}

static struct {
    uint64_t calls, returned_at, ticks;
} gaps;

__attribute__((noinline)) void bench_operator(void)
{
    uint64_t called_at = read_counter_in_order();
    static char *buffer;
    static size_t bytes;
    if (!bytes) {
        long l2_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
        bytes = 2 * (l2_bytes > 0 ? (size_t)l2_bytes : USUAL_L2_BYTES);
    }
    read_through(&buffer, bytes);
    if (gaps.calls++)
        gaps.ticks += called_at - gaps.returned_at;
    gaps.returned_at = read_counter_in_order();
}

#define BARE_OPERATOR(name) bench_operator();

uint64_t bench_bare_operators(uint64_t unused)
{
    (void)unused;
    HUNDRED(BARE_OPERATOR, "")
    return 100;
}

double bench_take_operator_gap(void)
{
    double mean = (double)gaps.ticks / (double)(gaps.calls - 1);
    gaps.calls = gaps.ticks = 0;
    return mean;
}
