/* Built twice, with different values of NAME and the same layout. */
#include "truth.h"

#define MEASURE_EXPANDED(function, ms) MEASURE(function, ms)

void run_plugin(int64_t ms);

APART static void NAME(int64_t ms)
{
    SPIN(ms * MS);
}

void run_plugin(int64_t ms)
{
    MEASURE_EXPANDED(NAME, ms);
}
