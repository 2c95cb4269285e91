/* Ranges: scopes of an adapter, which need not end in the order they began, among themselves or
 * among the program's own scopes. Each call is counted once, with its true time, where it began.
 *
 * A range that outlasts its parent is *left*: the cursor moves on, and the call counts as unended
 * until it closes. One that ends around a scope of the program's own stays on the cursor's path,
 * since that scope is still open there, and is skipped once the cursor comes back to it. */
#ifndef LW_RECORD_RANGE_H
#define LW_RECORD_RANGE_H

#include "record/late_call.h"
#include "record/scope.h"

/* One call, kept by whoever opened it. Only its own thread may close it, and only once. */
struct lw_range {
    struct lw_node *node; /* Null if it was dropped. */
    uint64_t start;
    uint32_t tree;
};

#define LW_RANGE_OPENED LW_INCIDENT_KINDS

/* `key` has the kind LW_NODE_RANGE. Returns LW_RANGE_OPENED, or the incident that it counted. */
enum lw_incident lw_scope_open_range(struct lw_range *range, uint64_t key, const char *name);

void lw_range_close(const struct lw_range *range);

/* Its slow path. */
void lw_range_close_anywhere(const struct lw_range *range);

static inline void lw_range_note(struct lw_range *range, struct lw_node *node)
{
    *range = (struct lw_range){node, node->start, lw_local.trees_left};
}

/* The fast path, for the node that the cursor guesses. */
static LW_INLINE enum lw_incident lw_range_open_guessed(struct lw_range *range,
                                                        struct lw_node *node)
{
    lw_scope_start_found(node);
    lw_range_note(range, node);
    return LW_RANGE_OPENED;
}

static inline bool lw_range_is_call_of(const struct lw_range *range, const struct lw_node *node)
{
    return node == range->node && node->start == range->start && node->tally.sequence & 1;
}

/* For a node on the cursor's path. */
static inline bool lw_range_has_ended(const struct lw_node *node)
{
    return lw_node_kind(node) == LW_NODE_RANGE && !(node->tally.sequence & 1);
}

/* A range that ended around other scopes, or a block that ended on another thread. */
static inline bool lw_scope_has_ended(const struct lw_node *node)
{
    return lw_range_has_ended(node) || lw_late_call_has_moved(node);
}

/* Leaves the innermost scope, which is a range, and gives the next cursor. The thread is busy. */
struct lw_link *lw_range_leave(struct lw_link *cursor);

#endif
