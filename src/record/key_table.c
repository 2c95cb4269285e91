#include "record/key_table.h"

#include "format/shared.h"
#include "record/peak.h"

enum {
    FIRST_BYTES = 4096
};

struct slot {
    uint64_t key;
    void *value;
};

struct lw_key_slots {
    size_t capacity, bytes;
    struct slot at[];
};

static struct slot *probe(struct lw_key_slots *slots, uint64_t key)
{
    size_t at = (uint32_t)(key >> 16) * (uint64_t)slots->capacity >> 32;
    for (uint64_t found; (found = LW_ACQUIRE(slots->at[at].key)) && found != key;)
        at = at + 1 < slots->capacity ? at + 1 : 0;
    return &slots->at[at];
}

void *lw_key_table_get(const struct lw_key_table *table, uint64_t key)
{
    struct lw_key_slots *slots = LW_ACQUIRE(table->slots);
    const struct slot *slot = slots ? probe(slots, key) : NULL;
    /* An empty slot may just have been given to another key. */
    return slot && LW_ACQUIRE(slot->key) == key ? slot->value : NULL;
}

/* The old slots are never freed, since a reader may be in them. */
static bool grow(struct lw_key_table *table)
{
    const struct lw_key_slots *old = table->slots;
    size_t bytes = old ? 2 * old->bytes : FIRST_BYTES;
    struct lw_key_slots *slots = lw_peak_allocate_own(bytes);
    if (!slots)
        return false;
    slots->bytes = bytes;
    slots->capacity = (bytes - sizeof *slots) / sizeof *slots->at;
    for (size_t i = 0; old && i < old->capacity; i++)
        if (old->at[i].key)
            *probe(slots, old->at[i].key) = old->at[i];
    LW_PUBLISH(table->slots, slots);
    return true;
}

bool lw_key_table_put(struct lw_key_table *table, uint64_t key, void *value)
{
    if ((!table->slots || table->count >= table->slots->capacity / 4 * 3) && !grow(table))
        return false;
    struct slot *slot = probe(table->slots, key);
    slot->value = value;
    LW_PUBLISH(slot->key, key);
    table->count++;
    return true;
}
