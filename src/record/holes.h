/* The memory of a tree's pruned nodes. Its owner calls these, or for an exited thread whoever holds
 * the tree lock. */
#ifndef LW_RECORD_HOLES_H
#define LW_RECORD_HOLES_H

#include "record/store.h"

/* Takes back what lw_thread_allocate gave. It can be used again after lw_holes_settle. */
void lw_holes_add(struct lw_thread *thread, void *place, size_t bytes);

/* Joins the holes that touch, and gives the store each slab that is all one hole. */
void lw_holes_settle(struct lw_thread *thread);

/* Gives up the rest of the thread's slab. Returns whether a hole of `units` took its place. */
bool lw_holes_take(struct lw_thread *thread, lw_ref units);

#endif
