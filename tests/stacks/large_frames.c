/* Runs and waits on a stack of some megabytes, which a few functions' arrays take up. */
#include "truth.h"

#include <alloca.h>

enum {
    ARRAY_BYTES = 600 << 10
};

#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

APART static void innermost(void)
{
    SPIN(400 * MS);
    sleep_ns(100 * MS);
}

APART static void with_alloca(size_t bytes)
{
    KEEP(alloca(bytes));
    innermost();
    KEEP(bytes);
}

APART static void with_aligned_array(int depth)
{
    _Alignas(128) char array[ARRAY_BYTES];
    if (depth)
        with_aligned_array(depth - 1);
    else
        with_alloca(sizeof array);
    KEEP(array);
}

int main(void)
{
    char array[ARRAY_BYTES];
    with_aligned_array(2);
    KEEP(array);
}
