/* Pushes data out of the caches as a model does: by reading its weights from end to end. */
#ifndef BENCH_FLUSH_H
#define BENCH_FLUSH_H

#include <stdint.h>

/* Flushes every level. */
void bench_flush_caches(void);

/* Flushes the core's own caches, and notes how long it was since its last call returned. */
void bench_operator(void);

/* A hundred written-out calls of it, with nothing between them. */
uint64_t bench_bare_operators(uint64_t unused);

/* The mean time between the calls of bench_operator since this was last called, in ticks. */
double bench_take_operator_gap(void);

#endif
