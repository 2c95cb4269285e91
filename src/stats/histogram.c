#include "stats/histogram.h"

#include <math.h>

double lw_integer_bucket_middle(uint32_t bucket)
{
    int page = (int)(bucket >> LW_PAGE_BITS);
    return ldexp(LW_PAGE_BUCKETS + bucket % LW_PAGE_BUCKETS + 0.5, page) - 0.5 - LW_PAGE_BUCKETS;
}

double lw_real_bucket_middle(uint32_t bucket)
{
    if (bucket < LW_PAGE_BUCKETS)
        return 0;
    int page = (int)(bucket >> LW_PAGE_BITS) - 1;
    double middle = ldexp(LW_PAGE_BUCKETS + bucket % LW_PAGE_BUCKETS,
                          page % LW_REAL_EXPONENTS + LW_REAL_MIN_EXPONENT - LW_PAGE_BITS);
    return page < LW_REAL_EXPONENTS ? middle : -middle;
}
