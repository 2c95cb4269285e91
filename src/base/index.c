#include "base/index.h"

#include "base/hash.h"

#include <stdbool.h>
#include <stdlib.h>

struct lw_index_slot {
    uint64_t key;
    uint32_t position_plus_one;
};

static struct lw_index_slot *probe(const struct lw_index *index, uint64_t key)
{
    for (size_t at = lw_hash_mix(key);; at++) {
        struct lw_index_slot *slot = &index->slots[at & (index->capacity - 1)];
        if (!slot->position_plus_one || slot->key == key)
            return slot;
    }
}

static bool grow(struct lw_index *index)
{
    struct lw_index larger = {NULL, index->capacity ? index->capacity * 2 : 16, index->count};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].position_plus_one)
            *probe(&larger, index->slots[i].key) = index->slots[i];
    free(index->slots);
    *index = larger;
    return true;
}

uint32_t lw_index_get(const struct lw_index *index, uint64_t key)
{
    return index->capacity ? probe(index, key)->position_plus_one - 1 : UINT32_MAX;
}

uint32_t lw_index_get_or_put(struct lw_index *index, uint64_t key, size_t position)
{
    if (position >= UINT32_MAX || (index->count * 2 >= index->capacity && !grow(index)))
        return UINT32_MAX;
    struct lw_index_slot *slot = probe(index, key);
    if (!slot->position_plus_one) {
        *slot = (struct lw_index_slot){key, (uint32_t)position + 1};
        index->count++;
    }
    return slot->position_plus_one - 1;
}

void lw_index_free(struct lw_index *index)
{
    free(index->slots);
    *index = (struct lw_index){0};
}
