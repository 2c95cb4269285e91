#include "cli/stacks/unwinder/address_ranges.h"

#include "cli/memory.h"

#include <string.h>

void address_ranges_add(struct address_ranges *ranges, uint64_t start, uint64_t end, uint64_t value)
{
    if (start < end)
        *MEMORY_PUSH(ranges->items, ranges->count) =
            (struct address_range){.start = start, .end = end, .value = value};
}

static int by_start(const void *left, const void *right)
{
    const struct address_range *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/* Merges from the top, so that ranges which come in rising order move none of the others. */
static void sort_in_new_ranges(struct address_ranges *ranges)
{
    struct address_range *items = ranges->items;
    size_t old_left = ranges->sorted_count, new_left = ranges->count - old_left;
    struct address_range *added = memory_zeroed(new_left, sizeof *added);
    memcpy(added, items + old_left, new_left * sizeof *added);
    qsort(added, new_left, sizeof *added, by_start);
    for (size_t to = ranges->count; new_left > 0; to--) {
        bool takes_old = old_left > 0 && items[old_left - 1].start > added[new_left - 1].start;
        items[to - 1] = takes_old ? items[--old_left] : added[--new_left];
    }
    free(added);

    uint64_t reach = old_left > 0 ? items[old_left - 1].reach : 0;
    for (size_t i = old_left; i < ranges->count; i++) {
        reach = items[i].end > reach ? items[i].end : reach;
        items[i].reach = reach;
    }
    ranges->sorted_count = ranges->count;
}

const struct address_range *address_ranges_find(struct address_ranges *ranges, uint64_t address)
{
    if (ranges->sorted_count < ranges->count)
        sort_in_new_ranges(ranges);
    size_t low = 0, high = ranges->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ranges->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct address_range *best = NULL;
    for (; low > 0 && ranges->items[low - 1].reach > address; low--) {
        const struct address_range *range = &ranges->items[low - 1];
        if (range->end > address && (!best || range->value > best->value))
            best = range;
    }
    return best;
}

void address_ranges_free(struct address_ranges *ranges)
{
    free(ranges->items);
    *ranges = (struct address_ranges){0};
}
