/* Log-linear buckets: 32 to each power of two, so a bucket's middle is within 1/64 of its values.
 * Buckets come in pages of 32, which a recording allocates as it needs them. */
#ifndef LW_STATS_HISTOGRAM_H
#define LW_STATS_HISTOGRAM_H

#include <stdint.h>
#include <string.h>

enum {
    LW_PAGE_BITS = 5,
    LW_PAGE_BUCKETS = 1 << LW_PAGE_BITS,
    LW_INTEGER_PAGES = 59,
    /* Reals have a page for zero, then one for each power of two, positive before negative. */
    LW_REAL_MIN_EXPONENT = -64,
    LW_REAL_EXPONENTS = 160,
    LW_REAL_PAGES = 1 + 2 * LW_REAL_EXPONENTS
};

/* For values under 2^63. Buckets are those of the value plus 32, so each below 32 has its own. */
static inline uint32_t lw_integer_page(uint64_t value)
{
    return (uint32_t)(63 ^ __builtin_clzll(value + LW_PAGE_BUCKETS)) - LW_PAGE_BITS;
}

static inline uint32_t lw_integer_place_in_page(uint64_t value)
{
    return ((value + LW_PAGE_BUCKETS) >> lw_integer_page(value)) % LW_PAGE_BUCKETS;
}

static inline uint32_t lw_integer_bucket(uint64_t value)
{
    return lw_integer_page(value) * LW_PAGE_BUCKETS + lw_integer_place_in_page(value);
}

static inline uint64_t lw_real_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double lw_bits_real(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Takes a double's bits, and rounds to six significant ones: a whole number's bucket has a whole
 * middle, which up to 64 is that number. Magnitudes under 2^-64 count as zero, and those past 2^96
 * as 2^96. */
static inline uint32_t lw_real_bucket(uint64_t bits)
{
    const int32_t span = LW_REAL_EXPONENTS * LW_PAGE_BUCKETS;
    const int32_t least = (1023 + LW_REAL_MIN_EXPONENT) * LW_PAGE_BUCKETS;
    const int32_t sign = 1 << (11 + LW_PAGE_BITS);
    int32_t step = (((int32_t)(bits >> (51 - LW_PAGE_BITS)) + 1) >> 1) - least;
    if (__builtin_expect((uint32_t)step < (uint32_t)span, 1)) /* Positive, and in range. */
        return (uint32_t)(LW_PAGE_BUCKETS + step);
    step -= bits >> 63 ? sign : 0;
    if (step < 0)
        return 0;
    return (uint32_t)(LW_PAGE_BUCKETS + (step < span ? step : span - 1) + (bits >> 63 ? span : 0));
}

double lw_integer_bucket_middle(uint32_t bucket);
double lw_real_bucket_middle(uint32_t bucket);

#endif
