#include "record/token_index.h"

#include "record/node.h"
#include "record/peak.h"

enum {
    FIRST_BYTES = 4096,
    SLOTS_A_NODE = 4,
    LONGEST_PROBE = 64
};

/* An entry stays when its node gets another token, until the table is filled afresh. */
struct table {
    size_t bytes, capacity, used;
    lw_ref slots[];
};

static struct table *current;
static uint64_t filled_in_epoch; /* In a later one, its nodes may have been freed. */

static lw_ref *slot_for(struct table *table, uint32_t token, size_t attempt)
{
    size_t home = (uint32_t)lw_hash_mix(token) * (uint64_t)table->capacity >> 32;
    return &table->slots[(home + attempt) % table->capacity];
}

static bool is_crowded(const struct table *table)
{
    return LW_LOAD(table->used) >= table->capacity / 2;
}

void lw_token_index_add(const struct lw_node *node)
{
    struct table *table = LW_ACQUIRE(current);
    uint32_t token = LW_LOAD(node->token);
    if (!table || (token & LW_KIND_MASK) != LW_NODE_BLOCK || is_crowded(table))
        return;
    __atomic_fetch_add(&table->used, 1, __ATOMIC_RELAXED);
    for (size_t attempt = 0; attempt < LONGEST_PROBE; attempt++) {
        lw_ref empty = 0;
        if (__atomic_compare_exchange_n(slot_for(table, token, attempt), &empty, lw_ref_of(node),
                                        false, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
            return;
    }
}

/* Returns how many there are. `visit` may be null. */
static size_t visit_live_nodes(void (*visit)(const struct lw_node *node))
{
    size_t count = 0;
    for (lw_ref ref = lw_header->threads; ref; ref = ((struct lw_thread *)lw_at(ref))->next) {
        const struct lw_thread *thread = lw_at(ref);
        lw_ref at = LW_ACQUIRE(thread->state) == LW_THREAD_LIVE ? thread->root : 0;
        for (; at; at = LW_ACQUIRE(((struct lw_node *)lw_at(at))->next), count++)
            if (visit)
                visit(lw_at(at));
    }
    return count;
}

/* An outgrown table is never freed, since a node's owner may be adding to it. */
static bool make_room_for(size_t nodes)
{
    size_t bytes = FIRST_BYTES;
    while (bytes < sizeof *current + nodes * SLOTS_A_NODE * sizeof(lw_ref))
        bytes *= 2;
    if (current && current->bytes >= bytes)
        return true;
    struct table *table = lw_peak_allocate_own(bytes);
    if (!table)
        return false;
    *table = (struct table){.bytes = bytes, .capacity = (bytes - sizeof *table) / sizeof(lw_ref)};
    LW_PUBLISH(current, table);
    return true;
}

static bool fill_afresh(uint64_t epoch)
{
    if (!make_room_for(visit_live_nodes(NULL)))
        return false;
    for (size_t i = 0; i < current->capacity; i++)
        LW_STORE(current->slots[i], 0);
    LW_STORE(current->used, 0);
    visit_live_nodes(lw_token_index_add);
    filled_in_epoch = epoch;
    return true;
}

struct lw_node *lw_token_index_find(uint32_t token,
                                    bool (*accepts)(const struct lw_node *node, uint32_t token))
{
    uint64_t epoch = LW_ACQUIRE(lw_header->epoch);
    bool is_usable = current && filled_in_epoch == epoch && !is_crowded(current);
    if (epoch & 1 || (!is_usable && !fill_afresh(epoch)))
        return NULL;
    for (size_t attempt = 0; attempt < LONGEST_PROBE; attempt++) {
        lw_ref ref = LW_ACQUIRE(*slot_for(current, token, attempt));
        if (!ref)
            break;
        if (accepts(lw_at(ref), token))
            return lw_at(ref);
    }
    return NULL;
}

void lw_token_index_forget(void)
{
    current = NULL;
}
