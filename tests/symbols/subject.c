/* Code for tests/cli/test_symbols.py to look at. */
#include <stdio.h>
#include <stdlib.h>

#define INLINED static inline __attribute__((always_inline))
#define APART __attribute__((noinline))

volatile unsigned sink;

INLINED void leaf(unsigned value)
{
    sink = sink * 31 + value;
}

INLINED void middle(unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        leaf(i);
}

void (*volatile leaf_apart)(unsigned) = leaf;

APART static void outer(unsigned count, unsigned constant)
{
    middle(count * constant);
    if (sink == 12345) {
        printf("%u\n", count);
        abort();
    }
}

int main(int count, char **arguments)
{
    outer((unsigned)count, 7);
    outer((unsigned)count + sink, 7);
    leaf_apart(1);
    return puts(arguments[0]) < 0;
}
