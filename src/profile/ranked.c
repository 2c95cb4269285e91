#include "profile/ranked.h"

#include <stdlib.h>

static int by_rank(const void *left, const void *right)
{
    const struct lw_ranked *a = left, *b = right;
    if (a->owner != b->owner)
        return a->owner < b->owner ? -1 : 1;
    if (a->key != b->key)
        return a->key > b->key ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

void lw_ranked_sort(struct lw_ranked *items, size_t count)
{
    qsort(items, count, sizeof *items, by_rank);
}
