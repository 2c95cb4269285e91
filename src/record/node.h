/* Finding and creating the nodes of one thread's tree. Only the tree's owner calls these. */
#ifndef LW_RECORD_NODE_H
#define LW_RECORD_NODE_H

#include "base/hash.h"
#include "format/name.h"
#include "record/clock.h"
#include "record/node_table.h"
#include "record/token.h"

#include <lapwing/scope.h>

/* More of a node's scratch, which no fast path needs. It ends the last cache line of the name. */
struct lw_node_tail {
    uint64_t path;    /* A hash of its keys from the root. */
    uint32_t pattern; /* Of its family, or 0 if its name is not one that varies. */
    uint32_t depth;
    uint32_t pins; /* Calls that were left, and will need the node if they end. */
    union {
        struct {
            lw_ref ring_next, ring_before;
        };
        uint32_t domain_tag; /* Of a range, which is in no ring. */
    };
    bool is_chosen, is_condemned; /* See prune.h. */
    bool has_stat_handle;         /* Of a block: a handle has its key and its whole name. */
};

static inline size_t lw_node_bytes(size_t name_length)
{
    size_t bytes = sizeof(struct lw_node) + name_length + 1 + sizeof(struct lw_node_tail);
    return (bytes + LW_CACHE_LINE - 1) / LW_CACHE_LINE * LW_CACHE_LINE;
}

/* A stand-in has none. */
static inline struct lw_node_tail *lw_node_tail(const struct lw_node *node)
{
    return (struct lw_node_tail *)((uintptr_t)node + lw_node_bytes(node->name_length)) - 1;
}

static inline uint32_t lw_node_depth(const struct lw_node *node)
{
    return node->token ? lw_node_tail(node)->depth : 0;
}

static inline void lw_node_pin(struct lw_node *node, int32_t change)
{
    __atomic_fetch_add(&lw_node_tail(node)->pins, (uint32_t)change, __ATOMIC_RELAXED);
}

static inline const char *lw_name_or_null(const char *name)
{
    return name ? name : "(null)";
}

static inline bool lw_site_varies(const lapwing_site_ *site)
{
    return !site || LW_LOAD(site->key) == LAPWING_SITE_VARIES_;
}

/* The key for a name, cached in its site if it cannot vary. `site` may be null. */
uint64_t lw_site_key(lapwing_site_ *site, const char *name, enum lw_node_kind kind);

/* The hot path finds nodes by distance, which spares it the block's address. */
static inline struct lw_node *lw_node_at(struct lw_link *from, int32_t distance)
{
    return (struct lw_node *)((lw_word *)from + distance);
}

static inline int32_t lw_node_distance(const struct lw_link *from, const struct lw_node *to)
{
    return (int32_t)((const lw_word *)to - (const lw_word *)from);
}

static inline struct lw_node *lw_node_open_at(struct lw_link *cursor)
{
    return lw_node_at(cursor, cursor->open);
}

static inline struct lw_node *lw_node_guessed_at(struct lw_link *cursor)
{
    return lw_node_at(cursor, LW_LOAD(cursor->next));
}

/* Sends the next scope that opens at `link` to a slow path: no key matches the root. */
static inline void lw_node_forget_guess(struct lw_link *link, const struct lw_thread *owner)
{
    LW_STORE(link->next, lw_node_distance(link, lw_at(owner->root)));
}

static inline struct lw_node *lw_node_parent(struct lw_node *node)
{
    return lw_node_open_at(&node->after);
}

/* From the key, which unlike `kind` shares a cache line with the rest that a call reads. */
static inline enum lw_node_kind lw_node_kind(const struct lw_node *node)
{
    return node->key & LW_KIND_MASK;
}

/* The fast paths read the cycle counter, and know nothing of laps. */
static inline bool lw_node_is_slow(const struct lw_node *node)
{
    return lw_clock_source == LW_CLOCK_MONOTONIC || lw_node_kind(node) == LW_NODE_LAP;
}

static inline uint32_t lw_node_validity(const struct lw_node *node)
{
    return node->token | (lw_node_is_slow(node) ? LW_TOKEN_SLOW : 0);
}

/* Adds a child, whose kind is in its key. Null when there is no room. */
struct lw_node *lw_node_create(struct lw_thread *thread, struct lw_node *parent, uint64_t key,
                               const char *name);

static inline struct lw_node *lw_node_find_or_create(struct lw_node *parent, uint64_t key,
                                                     const char *name)
{
    struct lw_node *node = lw_node_find(lw_local.thread, parent, key);
    return node ? node : lw_node_create(lw_local.thread, parent, key, name);
}

/* For a scope whose name is made at run time, and which `parent` lacks. Past LAPWING_MAX_NAMES it
 * gives the merged row. */
struct lw_node *lw_node_create_or_merge(struct lw_node *parent, uint64_t key, const char *name);

/* After a reset that emptied this many nodes of such names, of any threads. */
void lw_nodes_give_names_back(size_t count, bool was_everything);

/* In a forked child. */
void lw_nodes_forget(void);

/* Adds a child for lap `number`, or with `later_laps` for that and all higher numbers. */
struct lw_node *lw_node_create_lap(struct lw_node *parent, uint64_t key, const char *name,
                                   bool varies, uint32_t number, bool later_laps);

/* Adds a child like `model`, a node of another tree. */
struct lw_node *lw_node_copy(struct lw_thread *thread, struct lw_node *parent,
                             const struct lw_node *model);

bool lw_node_plant_root(struct lw_thread *thread);

#endif
