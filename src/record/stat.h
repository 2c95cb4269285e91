/* Stat handles, and each thread's nodes for them. */
#ifndef LW_RECORD_STAT_H
#define LW_RECORD_STAT_H

#include "record/node.h"

#include <lapwing/stat.h>

enum {
    LW_RECENT_STATS = 256
};

/* Outside the recording, so that it survives a fork. It never changes, and is never freed. */
struct lapwing_stat {
    uint64_t key;     /* Of the set and the name together, with no kind. */
    uint64_t set_key; /* 0 for the global set. */
    size_t slot;      /* In a thread's `recent_stats`. */
    const char *set;
    char name[];
};

static inline uint64_t lw_set_key(const char *set)
{
    return set && *set ? lw_key(lw_hash_text(set), LW_NODE_SET) : 0;
}

static inline uint64_t lw_stat_key(uint64_t set_key, uint64_t name_hash)
{
    return lw_key(set_key ? lw_hash_mix(name_hash + set_key) : name_hash, LW_NODE_ROOT);
}

/* A little zeroed memory outside the recording, under the store lock. Null when there is none. */
void *lw_handle_allocate(size_t bytes);

/* The handle for a name, whose lw_hash_text is `name_hash`. It counts a failure, and gives null. */
lapwing_stat *lw_stat_handle(const char *set, const char *name, uint64_t name_hash);

/* The same for a name that an annotation gave, whose handle the program never sees or removes. Past
 * LAPWING_MAX_NAMES of one pattern in a set, it gives the handle of their merged name. */
lapwing_stat *lw_stat_handle_or_merged(const char *set, const char *name, uint64_t name_hash);

/* That of a block whose node has said that there is one. */
lapwing_stat *lw_stat_handle_of_scope(uint64_t key);

/* The count wraps below zero. A reset moves it between threads, so that it cancels out. */
static inline void lw_stat_add_open_spans(struct lw_node *node, uint64_t change)
{
    __atomic_fetch_add(&node->tally.unended, change, __ATOMIC_RELAXED);
}

/* The calling thread's node, given what lw_enter returned. It counts a failure, and gives null. */
struct lw_node *lw_stat_node(struct lw_link *cursor, const lapwing_stat *stat,
                             enum lw_node_kind kind);

void lw_stat_count_slow(const lapwing_stat *stat);

#endif
