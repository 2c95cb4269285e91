/* The scope calls, for a path that this thread has taken before. Each either finishes without a
 * call, or jumps to scope.c before it has changed anything. */
#include "os/counter.h"
#include "record/scope.h"
#include "record/tally.h"

#define HOT __attribute__((hot, aligned(LW_CACHE_LINE)))

/* Steps into the guessed child, if it has this key. */
static inline struct lw_node *take_guess(struct lw_node *parent, uint64_t key)
{
    int32_t distance = parent->guess;
    struct lw_node *node = lw_node_at(parent, distance);
    if (LW_UNLIKELY(node->key != key))
        return NULL;
    lw_scope_follow(parent, distance, node);
    return node;
}

static inline uint32_t start_and_leave(struct lw_node *node)
{
    lw_scope_start_timed(node, lw_os_counter());
    lw_leave(node);
    return node->tag;
}

static inline void finish_and_leave(struct lw_node *node)
{
    uint64_t now = lw_os_counter();
    if (lw_tally_try_add(node, now - node->start))
        lw_leave(lw_node_parent(node));
    else
        lw_scope_finish(node, now);
}

static inline bool is_fast_pair(const struct lw_node *node)
{
    return (node->tag & (LW_TAG_SLOW | LW_KIND_MASK)) == LW_NODE_PAIR;
}

static inline uint32_t open_site(lapwing_site_ *site, const char *name, enum lw_node_kind kind)
{
    struct lw_node *parent = lw_enter();
    struct lw_node *node = take_guess(parent, LW_LOAD(site->key));
    return node ? start_and_leave(node) : lw_scope_open_site(parent, site, name, kind, 0);
}

HOT uint32_t lapwing_scope_open_(lapwing_site_ *site, const char *name)
{
    return open_site(site, name, LW_NODE_BLOCK);
}

HOT void lapwing_scope_begin_(lapwing_site_ *site, const char *name)
{
    open_site(site, name, LW_NODE_PAIR);
}

HOT uint32_t lapwing_scope_open_dynamic_(const char *name)
{
    if (LW_UNLIKELY(!name))
        return lw_scope_open_site(lw_enter(), NULL, name, LW_NODE_BLOCK, 0);
    uint64_t key = lw_key(lw_hash_text(name), LW_NODE_BLOCK);
    struct lw_node *parent = lw_enter();
    struct lw_node *node = take_guess(parent, key);
    return node ? start_and_leave(node) : lw_scope_open_key(parent, key, name);
}

HOT uint32_t lapwing_scope_open_sampled_(lapwing_site_ *site, const char *name, uint32_t period)
{
    struct lw_node *parent = lw_enter();
    int32_t distance = parent->guess;
    struct lw_node *node = lw_node_at(parent, distance);
    if (LW_UNLIKELY(node->key != LW_LOAD(site->key) || node->countdown == 0))
        return lw_scope_open_site(parent, site, name, LW_NODE_BLOCK, period);
    lw_scope_follow(parent, distance, node);
    node->countdown--;
    LW_STORE(node->tally.untimed, node->tally.untimed + 1);
    lw_leave(node);
    return node->tag;
}

HOT void lapwing_scope_close_(uint32_t token)
{
    struct lw_node *node = lw_enter();
    if (LW_UNLIKELY(node->tag != token)) {
        lw_scope_close_block(node, token);
    } else if (node->tally.sequence & 1) {
        finish_and_leave(node);
    } else if (LW_UNLIKELY(LW_LOAD(node->voided))) {
        lw_scope_finish(node, 0);
    } else {
        LW_STORE(node->tally.untimed, node->tally.untimed + 1);
        lw_leave(lw_node_parent(node));
    }
}

HOT void lapwing_scope_end_(void)
{
    struct lw_node *node = lw_enter();
    if (LW_UNLIKELY(!is_fast_pair(node)))
        lw_scope_end_pair(node);
    else
        finish_and_leave(node);
}

HOT void lapwing_scope_next_(lapwing_site_ *site, const char *name)
{
    struct lw_node *node = lw_enter();
    struct lw_node *parent = lw_node_parent(node);
    int32_t distance = parent->guess;
    struct lw_node *sibling = lw_node_at(parent, distance);
    if (LW_UNLIKELY(!is_fast_pair(node) || sibling->key != LW_LOAD(site->key) ||
                    !is_fast_pair(sibling))) {
        lw_scope_next(node, site, name);
        return;
    }
    uint64_t now = lw_os_counter();
    if (LW_UNLIKELY(!lw_tally_try_add(node, now - node->start))) {
        lw_scope_next(node, site, name);
        return;
    }
    lw_scope_follow(parent, distance, sibling);
    lw_scope_start_timed(sibling, now);
    lw_leave(sibling);
}
