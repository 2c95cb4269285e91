/* A token closes a node. It is a serial number, then a flag, then LW_NODE_PAIR, LW_NODE_RANGE or
 * LW_NODE_BLOCK. A node's `valid` is its token, with the flag set if it must keep off the fast
 * paths.
 *
 * Only a block has a serial number. No other open call of the process has the same, since a node
 * gets a new one whenever a call is taken out of it before its block has ended. The siblings that
 * LAPWING_NEXT leads through are a *ring*, and share their token. */
#ifndef LW_RECORD_TOKEN_H
#define LW_RECORD_TOKEN_H

#include "format/layout.h"

#include <stdbool.h>

enum {
    LW_TOKEN_SLOW = 16,
    LW_TOKEN_SERIAL_SHIFT = 5,
    LW_TOKEN_DROPPED = LW_TOKEN_SLOW | LW_KIND_MASK
};

uint32_t lw_token_draw(enum lw_node_kind kind);

/* That of a block which was not recorded, with `depth` such scopes open. It matches no node. */
static inline uint32_t lw_token_of_dropped(uint32_t depth)
{
    return depth << LW_TOKEN_SERIAL_SHIFT | LW_TOKEN_DROPPED;
}

/* The depth that lw_token_of_dropped was given, or 0 for another token. */
static inline uint32_t lw_token_dropped_depth(uint32_t token)
{
    return (token & LW_TOKEN_DROPPED) == LW_TOKEN_DROPPED ? token >> LW_TOKEN_SERIAL_SHIFT : 0;
}

/* Whether its block was opened before a fork, and so belongs to the parent. */
bool lw_token_is_inherited(uint32_t token);

/* In a forked child. */
void lw_tokens_forget(void);

/* The rest are for the owner of a block's node. */

/* Gives it and its ring a new token. */
void lw_token_renew(struct lw_node *node);

/* Joins the rings, so that the token of `node` closes `sibling` too. */
void lw_token_share(struct lw_node *node, struct lw_node *sibling);

/* These two take a node of any kind. */
void lw_token_start_ring(struct lw_node *node);
void lw_token_leave_ring(struct lw_node *node);

/* `other` may have been freed. */
bool lw_token_ring_has(const struct lw_node *node, const struct lw_node *other);

#endif
