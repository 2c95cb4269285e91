#include "record/key_table.h"

#include "format/shared.h"
#include "record/peak.h"

enum {
    FIRST_BYTES = 4096
};

struct slot {
    uint64_t key;
    uint64_t value;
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

uint64_t lw_key_table_number(const struct lw_key_table *table, uint64_t key)
{
    struct lw_key_slots *slots = LW_ACQUIRE(table->slots);
    const struct slot *slot = slots ? probe(slots, key) : NULL;
    /* An empty slot may just have been given to another key. */
    uint64_t value = slot && LW_ACQUIRE(slot->key) == key ? LW_ACQUIRE(slot->value) : 0;
    return value && LW_LOAD(slot->key) == key ? value : 0;
}

void *lw_key_table_get(const struct lw_key_table *table, uint64_t key)
{
    return (void *)(uintptr_t)lw_key_table_number(table, key);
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

bool lw_key_table_set_number(struct lw_key_table *table, uint64_t key, uint64_t number)
{
    bool is_new = !table->slots || !probe(table->slots, key)->key;
    bool is_full = !table->slots || table->count >= table->slots->capacity / 4 * 3;
    if (is_new && is_full && !grow(table))
        return false;
    struct slot *slot = probe(table->slots, key);
    LW_PUBLISH(slot->value, number);
    LW_PUBLISH(slot->key, key);
    table->count += is_new;
    return true;
}

bool lw_key_table_put(struct lw_key_table *table, uint64_t key, void *value)
{
    return lw_key_table_set_number(table, key, (uintptr_t)value);
}

void lw_key_table_clear(struct lw_key_table *table)
{
    for (size_t i = 0; table->count && i < table->slots->capacity; i++)
        LW_STORE(table->slots->at[i].key, 0);
    table->count = 0;
}
