/* Ranges of addresses, which may overlap. A zeroed struct is empty. */
#ifndef LW_CLI_STACKS_UNWINDER_ADDRESS_RANGES_H
#define LW_CLI_STACKS_UNWINDER_ADDRESS_RANGES_H

#include <stddef.h>
#include <stdint.h>

struct address_range {
    uint64_t start, end;
    uint64_t value;
    uint64_t reach; /* The highest end of this range and of those before it. */
};

struct address_ranges {
    struct address_range *items;
    size_t count, sorted_count;
};

/* An empty range is left out. */
void address_ranges_add(struct address_ranges *ranges, uint64_t start, uint64_t end,
                        uint64_t value);

/* Of the ranges that hold the address, the one with the highest value, or null. */
const struct address_range *address_ranges_find(struct address_ranges *ranges, uint64_t address);

void address_ranges_free(struct address_ranges *ranges);

#endif
