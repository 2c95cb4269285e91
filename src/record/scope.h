/* Opening and closing scopes in every case that the fast paths pass on. */
#ifndef LW_RECORD_SCOPE_H
#define LW_RECORD_SCOPE_H

#include "record/node.h"

static inline void lw_scope_start_timed(struct lw_node *node, uint64_t now)
{
    LW_STORE(node->start, now);
    LW_PUBLISH(node->tally.sequence, node->tally.sequence | 1);
}

/* How a fast path ends, with a child of the innermost scope. Returns the token. */
static LW_INLINE uint32_t lw_scope_start_found(struct lw_node *node)
{
    lw_move(&node->inside);
    lw_scope_start_timed(node, lw_os_counter());
    return node->token;
}

/* Whether sampling should time the next call. */
static inline bool lw_scope_is_due(const struct lw_node *node)
{
    return (int32_t)((uint32_t)node->tally.untimed - node->due) >= 0;
}

/* Gaps are uniform around the period, so no rhythm in the workload can line up with them. */
static inline void lw_scope_draw_gap(struct lw_node *node, uint32_t period)
{
    const uint32_t longest_period = 1 << 28;
    uint64_t choices = period < 2 ? 0 : 2 * (period < longest_period ? period : longest_period) - 1;
    uint64_t random = lw_hash_mix(lw_local.thread->random += 0x9e3779b97f4a7c15ULL);
    LW_STORE(node->due, (uint32_t)(node->tally.untimed + 2 * ((random >> 32) * choices >> 32)));
}

/* These return the token that closes the scope, or 0. A `period` under 2 times every call. */
uint32_t lw_scope_open_site(lapwing_site_ *site, const char *name, uint32_t period,
                            enum lw_node_kind kind);
uint32_t lw_scope_open_key(uint64_t key, const char *name); /* Its name may vary. */

/* As lw_scope_open_key, by way of the fast path. */
uint32_t lw_scope_open_known(uint64_t key, const char *name);

/* Opens a scope at a moment that has passed, which lw_scope_unwind_at then ends. Returns false if
 * nothing was opened. Moments must come in order, and after the end of the thread's last scope. */
bool lw_scope_open_at(const char *name, uint64_t ticks);
void lw_scope_unwind_at(uint32_t depth, uint64_t ticks);

/* Marks the thread busy and gives its cursor, or null if this call must record nothing. */
struct lw_link *lw_scope_admit(void);

/* With the thread busy: moves on past the scopes that have ended around others, */
struct lw_link *lw_scope_skip_ended(struct lw_link *cursor);

/* and finds or makes a path without opening it. A null is counted as a dropped call. */
struct lw_node *lw_scope_find_child(struct lw_link *cursor, uint64_t key, const char *name);

void lw_scope_close_block(uint32_t token);
void lw_scope_end_pair(void);
void lw_scope_next(lapwing_site_ *site, const char *text);

/* Ends the timed call of the innermost open scope at `now`. */
void lw_scope_finish(struct lw_node *node, uint64_t now);

/* Leaves every open scope of this thread as never ended. */
void lw_scope_abandon_all(void);

/* How many scopes this thread has open, and ending all but that many. */
uint32_t lw_scope_depth(void);
void lw_scope_unwind(uint32_t depth);

/* Ends a block and the scopes inside it, if it is open on this thread. */
void lw_scope_unwind_block(uint32_t token);

/* How many LAPWING_BEGINs of this thread await their END. */
uint32_t lw_scope_open_pairs(void);

#endif
