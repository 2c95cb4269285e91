/* Comparisons of whole numbers that cannot overflow. */
#ifndef LW_BASE_INTEGER_H
#define LW_BASE_INTEGER_H

#include <stdint.h>

static inline int64_t lw_larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* -1, 0 or 1, as qsort wants. */
static inline int lw_compare_integers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

#endif
