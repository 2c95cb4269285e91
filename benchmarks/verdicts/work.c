/* Usage: work STEPS */
#include "work.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    volatile uint64_t result = work(strtoull(argv[1], NULL, 10));
    (void)result;
    return 0;
}
