#include "bare_calls.h"

static uint64_t started, total;

void bench_bare_open(void)
{
    started = bench_read_counter();
}

uint64_t bench_bare_close(void)
{
    return total += bench_read_counter() - started;
}
