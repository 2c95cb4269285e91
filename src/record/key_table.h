/* A map from keys to pointers that only grows, outside both the heap and the recording.
 * A zeroed struct is empty. */
#ifndef LW_RECORD_KEY_TABLE_H
#define LW_RECORD_KEY_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The most that an entry takes, with its share of the slots that were outgrown. */
#define LW_KEY_TABLE_BYTES_EACH 86

struct lw_key_table {
    struct lw_key_slots *slots;
    size_t count;
};

/* Needs no lock. Null if the key is absent. Keys are hashes, and never 0. */
void *lw_key_table_get(const struct lw_key_table *table, uint64_t key);

/* Adds an absent key, under the store lock. Returns false when memory runs out. */
bool lw_key_table_put(struct lw_key_table *table, uint64_t key, void *value);

#endif
