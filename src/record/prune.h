/* Takes the nodes that were reset or removed out of a tree, and gives their memory back.
 *
 * No node moves, and only its owner prunes a live thread's tree. The owner may be in a signal
 * handler, which interrupted a fast path that has just guessed an empty node. So it first
 * *condemns* nodes, which leaves no guess that leads to them, and frees them some new paths later.
 */
#ifndef LW_RECORD_PRUNE_H
#define LW_RECORD_PRUNE_H

#include "record/node.h"

/* A tree's nodes that are not valid. */
struct lw_empty_nodes {
    uint32_t removed, reset;
};

void lw_prune_count(struct lw_empty_nodes *empty, const struct lw_node *node);

/* After a reset of any thread's tree, under the tree lock and with the epoch odd. `cursor` is what
 * lw_enter gave the caller. */
void lw_prune_after_reset(struct lw_thread *thread, struct lw_empty_nodes empty, bool of_everything,
                          struct lw_link *cursor);

void lw_prune_step(struct lw_link *cursor);

/* Call it before the thread makes a path, holding no node but those around `cursor`. */
static inline void lw_prune_if_due(struct lw_link *cursor)
{
    if (lw_local.thread->prune_after || LW_LOAD(lw_local.thread->is_prunable))
        lw_prune_step(cursor);
}

#endif
