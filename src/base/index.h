/* A map from 64-bit keys to array positions. A zeroed struct is empty. */
#ifndef LW_BASE_INDEX_H
#define LW_BASE_INDEX_H

#include <stddef.h>
#include <stdint.h>

struct lw_index {
    struct lw_index_slot *slots;
    size_t capacity, count;
};

/* The position stored for `key`, or UINT32_MAX. */
uint32_t lw_index_get(const struct lw_index *index, uint64_t key);

/* The same, but a new key is first given `position`. UINT32_MAX when memory runs out. */
uint32_t lw_index_get_or_put(struct lw_index *index, uint64_t key, size_t position);

void lw_index_free(struct lw_index *index);

#endif
