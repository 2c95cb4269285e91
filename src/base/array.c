#include "base/array.h"

#include <stdlib.h>
#include <string.h>

/* The capacity is always the count rounded up to a power of two, so it need not be kept. */
void *lw_array_push(void *array, size_t *count, size_t item_bytes)
{
    char *items;
    memcpy(&items, array, sizeof items);
    if ((*count & (*count - 1)) == 0) {
        items = realloc(items, (*count ? *count * 2 : 1) * item_bytes);
        if (!items)
            return NULL;
        memcpy(array, &items, sizeof items);
    }
    return memset(items + (*count)++ * item_bytes, 0, item_bytes);
}
