/* A map from keys to pointers or numbers. It never shrinks, and is outside both the heap and the
 * recording. A zeroed struct is empty. */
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

/* Adds a key or changes its value, under the store lock. Returns false when memory runs out. */
bool lw_key_table_put(struct lw_key_table *table, uint64_t key, void *value);

/* The same for a table of numbers, where 0 is absent. */
uint64_t lw_key_table_number(const struct lw_key_table *table, uint64_t key);
bool lw_key_table_set_number(struct lw_key_table *table, uint64_t key, uint64_t number);

/* Empties it, under the store lock. A reader may then miss a key, but gets no other key's value. */
void lw_key_table_clear(struct lw_key_table *table);

#endif
