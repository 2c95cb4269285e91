/* Fibers that take turns open their scopes inside each other's, in ever new orders. Each order
 * would be a new path. A name *waits* once one of its blocks has ended late or on another thread. A
 * thread is *tangled* once it has made many paths under blocks that wait, two of which are alike.
 */
#ifndef LW_RECORD_INTERLEAVING_H
#define LW_RECORD_INTERLEAVING_H

#include "record/node.h"

/* Under the store lock. */
void lw_interleaving_note_wait(const struct lw_node *node);

bool lw_interleaving_waits(const struct lw_node *node);

/* For the owner, when it would make a new path under `parent`: whether the thread is tangled. */
bool lw_interleaving_refuses_path(struct lw_node *parent);

/* In a forked child. */
void lw_interleaving_forget(void);

#endif
