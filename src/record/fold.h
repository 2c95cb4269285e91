/* Folding an exited thread's tree into the one that stands for many. */
#ifndef LW_RECORD_FOLD_H
#define LW_RECORD_FOLD_H

#include "record/store.h"

/* Moves every tally, such that a kill at any point leaves each call counted exactly once.
 * Returns false if room ran out: the rest then stays with `source`. Needs the tree lock. */
bool lw_fold_thread(struct lw_thread *target, struct lw_thread *source);

#endif
