#include "sample.h"

#include <stdlib.h>

static int by_control(const void *left, const void *right)
{
    const struct bench_sample *a = left, *b = right;
    return (a->control > b->control) - (a->control < b->control);
}

static int by_value(const void *left, const void *right)
{
    const struct bench_sample *a = left, *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

void bench_sort_by_control(struct bench_sample *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, by_control);
}

struct bench_sample bench_median(struct bench_sample *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, by_value);
    return samples[count / 2];
}
