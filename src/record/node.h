/* Finding and creating the nodes of one thread's tree. Only the tree's owner calls these. */
#ifndef LW_RECORD_NODE_H
#define LW_RECORD_NODE_H

#include "record/store.h"
#include "stats/hash.h"

#include <lapwing/scope.h>

/* A tag is a node's depth, then a flag, then its kind. Without the flag it is the token that
 * closes the node. The flag keeps a node off the fast paths, which read the cycle counter. */
enum {
    LW_KIND_MASK = 15,
    LW_TAG_SLOW = 16,
    LW_TAG_DEPTH_SHIFT = 5
};

#define LW_KEY_MARK (1ULL << 63)

static inline uint32_t lw_tag_depth(uint32_t tag)
{
    return tag >> LW_TAG_DEPTH_SHIFT;
}

/* Siblings are told apart by key alone: 59 bits make a clash among a million a one in a million
 * chance. */
static inline uint64_t lw_key(uint64_t hash, enum lw_node_kind kind)
{
    return ((hash | LW_KEY_MARK) & ~(uint64_t)LW_KIND_MASK) | kind;
}

static inline const char *lw_name_or_null(const char *name)
{
    return name ? name : "(null)";
}

/* The key for a name, cached in its site if it cannot vary. `site` may be null. */
uint64_t lw_site_key(lapwing_site_ *site, const char *name, enum lw_node_kind kind);

/* The hot path links nodes by distance, which spares it the block's address. */
static inline struct lw_node *lw_node_at(struct lw_node *from, int32_t distance)
{
    return (struct lw_node *)((lw_word *)from + distance);
}

static inline int32_t lw_node_distance(const struct lw_node *from, const struct lw_node *to)
{
    return (int32_t)((const lw_word *)to - (const lw_word *)from);
}

static inline struct lw_node *lw_node_parent(struct lw_node *node)
{
    return lw_node_at(node, node->to_parent);
}

static inline lw_ref *lw_node_chain(const struct lw_thread *thread, const struct lw_node *parent,
                                    uint64_t key)
{
    uint64_t hash = (key ^ (uintptr_t)parent) * 0x9e3779b97f4a7c15ULL;
    return (lw_ref *)lw_at(thread->table) + ((hash >> 32) * thread->table_size >> 32);
}

static inline struct lw_node *lw_node_find(const struct lw_thread *thread, struct lw_node *parent,
                                           uint64_t key)
{
    for (lw_ref ref = *lw_node_chain(thread, parent, key); ref;) {
        struct lw_node *node = lw_at(ref);
        if (node->key == key && lw_node_parent(node) == parent)
            return node;
        ref = node->same_hash;
    }
    return NULL;
}

/* Adds a child, whose kind is in its key. Null when there is no room. */
struct lw_node *lw_node_create(struct lw_thread *thread, struct lw_node *parent, uint64_t key,
                               const char *name);

/* Adds a child like `model`, a node of another tree. */
struct lw_node *lw_node_copy(struct lw_thread *thread, struct lw_node *parent,
                             const struct lw_node *model);

bool lw_node_plant_root(struct lw_thread *thread);

#endif
