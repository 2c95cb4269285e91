#include <lapwing/lapwing.h>
#include <stdlib.h>
#include <string.h>

static char keys[20000][16];

static int compare(const void *left, const void *right)
{
    return strcmp(left, right);
}

int main(void)
{
    for (unsigned batch = 0; batch < 50; batch++) {
        LAPWING_SCOPE("batch"); // until the end of the block
        LAPWING_BEGIN("format");
        for (unsigned i = 0; i < 20000; i++)
            snprintf(keys[i], sizeof keys[i], "%u", (batch + i) * 2654435761U);
        LAPWING_NEXT("sort");
        qsort(keys, 20000, sizeof keys[0], compare);
        LAPWING_END();
    }
    printf("smallest key: %s\n", keys[0]);
}
