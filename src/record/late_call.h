/* Blocks that end when they are no longer among their thread's open scopes, as those of fibers do.
 *
 * A block that is open when the one around it ends is *left*. It counts as unended, since a longjmp
 * may have skipped it, and its start is kept by its token. If it does end, it has outlasted its
 * parent, so it is counted with its whole time as an outermost scope.
 *
 * A block that ends on another thread is *moved*. That thread marks the node's `start`, and the
 * owner commits the call when it next looks. The thread must be busy for all of these. */
#ifndef LW_RECORD_LATE_CALL_H
#define LW_RECORD_LATE_CALL_H

#include "record/node.h"

static inline bool lw_late_call_has_moved(const struct lw_node *node)
{
    return LW_LOAD(node->start) & LW_START_MOVED;
}

/* Takes the open call out of a block's node, as unended after `lasted` ticks. Returns false if
 * another thread has ended it. */
bool lw_late_call_leave(struct lw_node *node, uint64_t lasted);

/* Says that an unwind ends this open call, so that its block has nothing to end. */
void lw_late_call_cancel(struct lw_node *node, uint64_t now);

/* When an unwind ended the call that this token has yet to close, or else 0. */
uint64_t lw_late_call_cancelled_at(uint32_t token);

/* Closes the innermost scope, whose call another thread has ended. */
void lw_late_call_commit(struct lw_thread *owner, struct lw_node *node);

/* These return whether the token was that of such a call. */
bool lw_late_call_end_left(uint32_t token, uint64_t now);
bool lw_late_call_end_moved(uint32_t token, uint64_t now);

/* As the calling thread exits. */
void lw_late_calls_retire(struct lw_thread *thread);

/* In a forked child. */
void lw_late_calls_forget(void);

#endif
