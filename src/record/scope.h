/* Opening and closing scopes in every case that the fast paths pass on.
 * A `position` is what lw_enter gave: those calls find the thread busy, and leave it not. */
#ifndef LW_RECORD_SCOPE_H
#define LW_RECORD_SCOPE_H

#include "record/node.h"

/* Makes `node` the latest child of `parent`, and guesses that its old follower comes next. */
static inline void lw_scope_follow(struct lw_node *parent, int32_t distance,
                                   const struct lw_node *node)
{
    parent->latest_child = distance;
    parent->guess = node->follower;
}

static inline void lw_scope_start_timed(struct lw_node *node, uint64_t now)
{
    LW_STORE(node->start, now);
    LW_PUBLISH(node->tally.sequence, node->tally.sequence | 1);
}

/* These return the token that closes the scope, or 0. A `period` under 2 times every call. */
uint32_t lw_scope_open_site(struct lw_node *position, lapwing_site_ *site, const char *name,
                            enum lw_node_kind kind, uint32_t period);
uint32_t lw_scope_open_key(struct lw_node *position, uint64_t key, const char *name);

void lw_scope_close_block(struct lw_node *position, uint32_t token);
void lw_scope_end_pair(struct lw_node *position);
void lw_scope_next(struct lw_node *position, lapwing_site_ *site, const char *name);

/* Ends the timed call of `position` at `now`. */
void lw_scope_finish(struct lw_node *position, uint64_t now);

/* Leaves every open scope of this thread as never ended. */
void lw_scope_abandon_all(void);

/* How many LAPWING_BEGINs of this thread await their END. */
uint32_t lw_scope_open_pairs(void);

#endif
