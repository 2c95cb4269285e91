/* The scope calls, for a path that this thread has taken before. Each either finishes without a
 * call, or jumps to scope.c before it has changed anything.
 *
 * Only the timeline marks the thread busy here. Otherwise a node changes only while the cursor is
 * inside it, so a signal handler's scopes become its children and touch nothing of its own. */
#include "os/counter.h"
#include "record/name.h"
#include "record/range.h"
#include "record/scope.h"
#include "record/tally.h"
#include "record/timeline.h"

/* After a wrong guess, gives the node and leaves the thread busy. Or changes nothing. A place that
 * guesses no path may be a stand-in, or be one that only scope.c may open a scope at. */
static LW_INLINE struct lw_node *try_find(uint64_t key)
{
    struct lw_link *cursor = lw_fast_enter();
    struct lw_node *parent = lw_node_open_at(cursor);
    struct lw_node *node =
        LW_UNLIKELY(lw_node_guessed_at(cursor)->key == LW_KEY_NONE || lw_scope_has_ended(parent))
            ? NULL
            : lw_node_find(lw_local.thread, parent, key);
    if (LW_UNLIKELY(!node || LW_LOAD(node->valid) != node->token)) {
        lw_move(cursor);
        return NULL;
    }
    LW_PUBLISH(cursor->next, lw_node_distance(cursor, node));
    return node;
}

static LW_APART uint32_t open_unguessed_site(lapwing_site_ *site, const char *name,
                                             enum lw_node_kind kind)
{
    struct lw_node *node = try_find(LW_LOAD(site->key));
    return node ? lw_scope_start_found(node) : lw_scope_open_site(site, name, 0, kind);
}

static LW_INLINE uint32_t open_site(lapwing_site_ *site, const char *name, enum lw_node_kind kind)
{
    if (lw_may_have_forked())
        return lw_scope_open_site(site, name, 0, kind);
    struct lw_node *node = lw_node_guessed_at(lw_fast_cursor());
    return LW_UNLIKELY(node->key != LW_LOAD(site->key)) ? open_unguessed_site(site, name, kind)
                                                        : lw_scope_start_found(node);
}

LW_HOT uint32_t lapwing_scope_open_(lapwing_site_ *site, const char *name)
{
    return open_site(site, name, LW_NODE_BLOCK);
}

LW_HOT void lapwing_scope_begin_(lapwing_site_ *site, const char *name)
{
    open_site(site, name, LW_NODE_PAIR);
}

static LW_APART uint32_t open_unguessed_key(uint64_t key, const char *name)
{
    struct lw_node *node = try_find(key);
    return node ? lw_scope_start_found(node) : lw_scope_open_key(key, name);
}

static LW_INLINE uint32_t open_known(uint64_t key, const char *name)
{
    if (lw_may_have_forked())
        return lw_scope_open_key(key, name);
    struct lw_node *node = lw_node_guessed_at(lw_fast_cursor());
    return LW_UNLIKELY(node->key != key) ? open_unguessed_key(key, name)
                                         : lw_scope_start_found(node);
}

LW_HOT uint32_t lw_scope_open_known(uint64_t key, const char *name)
{
    return open_known(key, name);
}

LW_HOT uint32_t lapwing_scope_enter(const lapwing_name *name)
{
    return name ? open_known(lw_name_key(name, LW_NODE_BLOCK), lw_name_text(name)) : 0;
}

/* Comparing with the guess's name is quicker than hashing. */
LW_HOT uint32_t lapwing_scope_open_dynamic_(const char *name)
{
    if (lw_may_have_forked())
        return lw_scope_open_site(NULL, name, 0, LW_NODE_BLOCK);
    struct lw_node *node = lw_node_guessed_at(lw_fast_cursor());
    if (LW_UNLIKELY(!name || node->kind != LW_NODE_BLOCK || node->name_cut ||
                    strcmp(node->name, name) != 0))
        return lw_scope_open_site(NULL, name, 0, LW_NODE_BLOCK);
    return lw_scope_start_found(node);
}

static LW_APART uint32_t start_timed_call(struct lw_node *node, uint32_t period)
{
    lw_scope_draw_gap(node, period);
    return lw_scope_start_found(node);
}

LW_HOT uint32_t lapwing_scope_open_sampled_(lapwing_site_ *site, const char *name, uint32_t period)
{
    if (lw_may_have_forked())
        return lw_scope_open_site(site, name, period, LW_NODE_BLOCK);
    struct lw_node *node = lw_node_guessed_at(lw_fast_cursor());
    if (LW_UNLIKELY(node->key != LW_LOAD(site->key)))
        return lw_scope_open_site(site, name, period, LW_NODE_BLOCK);
    if (LW_UNLIKELY(lw_scope_is_due(node)))
        return start_timed_call(node, period);
    lw_move(&node->inside);
    LW_STORE(node->tally.untimed, node->tally.untimed | 1);
    return node->token;
}

/* Ends a call and adds its event, leaving the thread busy. Or changes nothing, and returns false.
 */
static LW_INLINE bool try_end_traced(struct lw_node *node, uint64_t now)
{
    lw_move(LW_BUSY);
    struct lw_segment *segment = lw_local.segment;
    uint64_t length = now - node->start;
    if (LW_UNLIKELY(segment->count == segment->capacity || !node->label || length > UINT32_MAX))
        return false;
    lw_timeline_write(segment, (struct lw_event){node->start, (uint32_t)length, node->label});
    if (LW_UNLIKELY(!lw_tally_try_end(node, length)))
        return false;
    lw_timeline_commit(lw_local.segment);
    return true;
}

static LW_APART void finish_traced(struct lw_node *node)
{
    uint64_t now = lw_os_counter();
    if (LW_UNLIKELY(!try_end_traced(node, now)))
        lw_scope_finish(node, now);
    else
        lw_move(&node->after);
}

static LW_INLINE void finish(struct lw_node *node, bool is_traced)
{
    if (is_traced) {
        finish_traced(node);
        return;
    }
    uint64_t now = lw_os_counter();
    if (LW_UNLIKELY(!lw_tally_try_end(node, now - node->start)))
        lw_scope_finish(node, now);
    else
        lw_move(&node->after);
}

static LW_INLINE void close_block(struct lw_node *node, uint32_t token, bool is_traced)
{
    if (LW_UNLIKELY(LW_LOAD(node->valid) != token || !(node->tally.sequence & 1)))
        lw_scope_close_block(token);
    else
        finish(node, is_traced);
}

/* Each closer asks once whether anything is unusual, which spares the usual case a branch. */
static LW_INLINE void close_token(uint32_t token)
{
    if (!lw_is_forked_or_traced())
        close_block(lw_node_open_at(lw_fast_cursor()), token, false);
    else if (!lw_may_have_forked())
        close_block(lw_node_open_at(lw_fast_cursor()), token, true);
    else
        lw_scope_close_block(token);
}

LW_HOT void lapwing_scope_close_(uint32_t token)
{
    close_token(token);
}

LW_HOT void lapwing_scope_exit(uint32_t token)
{
    if (token)
        close_token(token);
}

static LW_INLINE void close_sampled(struct lw_node *node, uint32_t token)
{
    uint64_t untimed = node->tally.untimed;
    if (LW_UNLIKELY(LW_LOAD(node->valid) != token || !(untimed & 1))) {
        close_block(node, token, LW_UNLIKELY(LW_LOAD(lw_timeline_on)));
        return;
    }
    LW_STORE(node->tally.untimed, untimed + 1);
    lw_move(&node->after);
}

static LW_APART void close_sampled_parent(struct lw_node *node, uint32_t token)
{
    close_sampled(node, token);
}

LW_HOT void lapwing_scope_close_sampled_(uint32_t token)
{
    if (lw_may_have_forked()) {
        lw_scope_close_block(token);
        return;
    }
    struct lw_link *cursor = lw_fast_cursor();
    /* A branch, so that the next cursor of a scope with no children waits for no load. */
    if (LW_UNLIKELY(cursor->open))
        close_sampled_parent(lw_node_open_at(cursor), token);
    else
        close_sampled((struct lw_node *)cursor, token);
}

static LW_INLINE void end_pair(bool is_traced)
{
    struct lw_node *node = lw_node_open_at(lw_fast_cursor());
    if (LW_UNLIKELY((LW_LOAD(node->valid) & (LW_TOKEN_SLOW | LW_KIND_MASK)) != LW_NODE_PAIR ||
                    !(node->tally.sequence & 1)))
        lw_scope_end_pair();
    else
        finish(node, is_traced);
}

LW_HOT void lapwing_scope_end_(void)
{
    if (!lw_is_forked_or_traced())
        end_pair(false);
    else if (!lw_may_have_forked())
        end_pair(true);
    else
        lw_scope_end_pair();
}

static LW_INLINE void start_at(struct lw_node *node, uint64_t now)
{
    lw_move(&node->inside);
    lw_scope_start_timed(node, now);
}

static LW_APART void finish_then_start(struct lw_node *node, struct lw_node *sibling, uint64_t now)
{
    lw_scope_finish(node, now);
    start_at(sibling, now);
}

static LW_APART void next_traced(struct lw_node *node, struct lw_node *sibling)
{
    uint64_t now = lw_os_counter();
    if (LW_UNLIKELY(!try_end_traced(node, now)))
        finish_then_start(node, sibling, now);
    else
        start_at(sibling, now);
}

/* The sibling must have this scope's token. That gives the kind, which the site's key lacks. */
static LW_INLINE void next(lapwing_site_ *site, const char *name, bool is_traced)
{
    struct lw_node *node = lw_node_open_at(lw_fast_cursor());
    struct lw_node *sibling = lw_node_guessed_at(&node->after);
    uint32_t token = sibling->token;
    if (LW_UNLIKELY(LW_LOAD(node->valid) != token || !(node->tally.sequence & 1) ||
                    sibling->key != (LW_LOAD(site->key) | (token & LW_KIND_MASK)))) {
        lw_scope_next(site, name);
    } else if (is_traced) {
        next_traced(node, sibling);
    } else {
        uint64_t now = lw_os_counter();
        if (LW_UNLIKELY(!lw_tally_try_end(node, now - node->start)))
            finish_then_start(node, sibling, now);
        else
            start_at(sibling, now);
    }
}

LW_HOT void lapwing_scope_next_(lapwing_site_ *site, const char *name)
{
    if (!lw_is_forked_or_traced())
        next(site, name, false);
    else if (!lw_may_have_forked())
        next(site, name, true);
    else
        lw_scope_next(site, name);
}

static LW_INLINE void close_range(const struct lw_range *range, bool is_traced)
{
    struct lw_node *node = lw_node_open_at(lw_fast_cursor());
    if (LW_UNLIKELY(!lw_range_is_call_of(range, node) || LW_LOAD(node->valid) != node->token))
        lw_range_close_anywhere(range);
    else
        finish(node, is_traced);
}

LW_HOT void lw_range_close(const struct lw_range *range)
{
    if (!lw_is_forked_or_traced())
        close_range(range, false);
    else if (!lw_may_have_forked())
        close_range(range, true);
    else
        lw_range_close_anywhere(range);
}
