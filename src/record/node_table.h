/* Finds a thread's node by its parent and key, after a wrong guess. Only the tree's owner may. */
#ifndef LW_RECORD_NODE_TABLE_H
#define LW_RECORD_NODE_TABLE_H

#include "record/store.h"

/* A node begins a cache line, which leaves its ref's low bits for a few of the hash's. So a search
 * seldom touches a node that it does not want. */
enum {
    LW_TABLE_TAG_MASK = LW_CACHE_LINE / LW_REF_UNIT - 1
};

struct lw_table_search {
    size_t slot;
    lw_ref tag;
};

static inline struct lw_table_search lw_table_search(const struct lw_thread *thread,
                                                     const struct lw_node *parent, uint64_t key)
{
    uint64_t hash = (key ^ (uintptr_t)parent) * 0x9e3779b97f4a7c15ULL >> 32;
    return (struct lw_table_search){hash * thread->table_size >> 32, hash & LW_TABLE_TAG_MASK};
}

static inline void lw_table_search_on(const struct lw_thread *thread,
                                      struct lw_table_search *search)
{
    search->slot = (search->slot ? search->slot : thread->table_size) - 1;
}

static LW_INLINE struct lw_node *lw_node_find(const struct lw_thread *thread,
                                              const struct lw_node *parent, uint64_t key)
{
    const lw_ref *table = lw_at(thread->table);
    for (struct lw_table_search search = lw_table_search(thread, parent, key); table[search.slot];
         lw_table_search_on(thread, &search)) {
        lw_ref ref = table[search.slot] ^ search.tag;
        struct lw_node *node = lw_at(ref);
        if (!(ref & LW_TABLE_TAG_MASK) && node->key == key &&
            (const void *)((lw_word *)&node->after + node->after.open) == parent)
            return node;
    }
    return NULL;
}

/* Returns false if there is no room for one more node. */
bool lw_node_table_reserve(struct lw_thread *thread);

void lw_node_table_add(struct lw_thread *thread, struct lw_node *node);

/* After nodes have left the tree's list. */
void lw_node_table_refill(struct lw_thread *thread);

#endif
