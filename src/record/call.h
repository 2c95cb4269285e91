/* Calls that can be suspended, as those of coroutines are. Each keeps its own start, and its node
 * is a range that no guess leads to.
 *
 * To *enter* a call, the cursor jumps to its node from wherever it is, and the node remembers that
 * place. So the way out of a thread's open scopes is not always through their parents. A node is
 * entered until the cursor has gone back, and is open while the thread is in that call. */
#ifndef LW_RECORD_CALL_H
#define LW_RECORD_CALL_H

#include "record/node.h"

static inline bool lw_call_is_entered(const struct lw_node *node)
{
    return lw_node_kind(node) == LW_NODE_RANGE && node->entered_from;
}

/* Where the cursor goes when it leaves any node on its path. */
static inline struct lw_link *lw_call_outside(struct lw_node *node)
{
    return lw_call_is_entered(node) ? lw_at(node->entered_from) : &node->after;
}

/* Leaves an entered node. Its call goes on. */
static inline struct lw_link *lw_call_go_back(struct lw_node *node)
{
    struct lw_link *outside = lw_at(node->entered_from);
    LW_STORE(node->tally.sequence, node->tally.sequence & ~1ULL);
    LW_STORE(node->entered_from, 0);
    return outside;
}

#endif
