#include "record/node_table.h"

#include "record/node.h"
#include "record/thread.h"

/* Sizes double in a way that fills an extent, less its head. */
enum {
    HEAD_SLOTS = sizeof(struct lw_extent) / sizeof(lw_ref),
    FIRST_SIZE = 64 - HEAD_SLOTS
};

void lw_node_table_add(struct lw_thread *thread, struct lw_node *node)
{
    lw_ref *table = lw_at(thread->table);
    struct lw_table_search search = lw_table_search(thread, lw_node_parent(node), node->key);
    while (table[search.slot])
        lw_table_search_on(thread, &search);
    table[search.slot] = lw_ref_of(node) | search.tag;
}

void lw_node_table_refill(struct lw_thread *thread)
{
    memset(lw_at(thread->table), 0, thread->table_size * sizeof(lw_ref));
    const struct lw_node *root = lw_at(thread->root);
    for (lw_ref ref = root->next; ref; ref = ((struct lw_node *)lw_at(ref))->next)
        lw_node_table_add(thread, lw_at(ref));
}

/* Without room for a larger one, the old table goes on until its searches would be long. */
bool lw_node_table_reserve(struct lw_thread *thread)
{
    if (thread->node_count < thread->table_size / 2)
        return true;
    uint32_t size = thread->table_size ? 2 * thread->table_size + HEAD_SLOTS : FIRST_SIZE;
    lw_ref *table = lw_thread_allocate_large(thread, size * sizeof *table);
    if (!table)
        return thread->node_count < thread->table_size / 8 * 7;
    thread->table = lw_ref_of(table);
    thread->table_size = size;
    lw_node_table_refill(thread);
    return true;
}
