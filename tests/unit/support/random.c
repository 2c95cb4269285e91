#include "support/support.h"

static unsigned short state[3] = {0x1a9, 0x3141, 0x5926};

double random_fraction(void)
{
    return erand48(state) + 0x1p-50;
}

uint64_t random_below(uint64_t bound)
{
    return (uint64_t)(erand48(state) * (double)bound);
}
