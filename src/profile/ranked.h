/* An order of things that stay where they are. */
#ifndef LW_PROFILE_RANKED_H
#define LW_PROFILE_RANKED_H

#include <stddef.h>
#include <stdint.h>

/* Sorts by `owner`, then by `key`, largest first, then by `index`. */
struct lw_ranked {
    uint32_t owner, index;
    double key;
};
void lw_ranked_sort(struct lw_ranked *items, size_t count);

#endif
