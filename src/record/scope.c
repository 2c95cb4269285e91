#include "record/scope.h"

#include "record/clock.h"
#include "record/settings.h"
#include "record/tally.h"
#include "record/thread.h"

/* The functions here take a position and give the next one; the entry points hand it to lw_leave.
 */

static bool is_scope(const struct lw_node *position)
{
    return lw_kind_is_scope(position->kind);
}

static uint32_t depth_of(const struct lw_node *position)
{
    return position == &lw_dropping ? lw_tag_depth(lw_local.resume->tag) + lw_local.dropped_depth
                                    : lw_tag_depth(position->tag);
}

/* Everything inside a dropped scope is dropped with it, and counted for the same reason. */
static struct lw_node *drop(struct lw_node *position)
{
    if (position != &lw_dropping) {
        lw_local.resume = position;
        lw_local.dropped_depth = 0;
    }
    lw_local.dropped_depth++;
    bool too_deep = lw_tag_depth(lw_local.resume->tag) >= lw_settings.max_depth;
    lw_store_count(too_deep ? LW_INCIDENT_TOO_DEEP : LW_INCIDENT_NO_ROOM);
    return &lw_dropping;
}

static struct lw_node *undrop(uint32_t levels)
{
    lw_local.dropped_depth -= levels;
    return lw_local.dropped_depth ? &lw_dropping : lw_local.resume;
}

static void learn_order(struct lw_node *parent, struct lw_node *node)
{
    int32_t distance = lw_node_distance(parent, node);
    if (parent->latest_child)
        lw_node_at(parent, parent->latest_child)->follower = distance;
    lw_scope_follow(parent, distance, node);
}

static struct lw_node *child_of(struct lw_node *parent, uint64_t key, const char *name)
{
    struct lw_node *node = lw_node_find(lw_local.thread, parent, key);
    if (!node && lw_tag_depth(parent->tag) < lw_settings.max_depth)
        node = lw_node_create(lw_local.thread, parent, key, name);
    /* A node that is never guessed is never opened by a fast path. */
    if (node && !(node->tag & LW_TAG_SLOW))
        learn_order(parent, node);
    return node;
}

/* Gaps are uniform around the period, so no rhythm in the workload can line up with them. */
static bool should_time(struct lw_node *node, uint32_t period)
{
    if (period < 2)
        return true;
    if (node->countdown) {
        node->countdown--;
        return false;
    }
    uint64_t random = lw_hash_mix(lw_local.thread->random += 0x9e3779b97f4a7c15ULL);
    uint64_t gaps = period < INT32_MAX ? 2ULL * period - 1 : UINT32_MAX;
    node->countdown = (uint32_t)((random >> 32) * gaps >> 32);
    return true;
}

/* With a `now` of 0 it reads the clock itself, as late as it can. */
static struct lw_node *open_child(struct lw_node *position, uint64_t key, const char *name,
                                  uint32_t period, uint64_t now)
{
    if (position == &lw_unattached || position == &lw_dropping)
        return drop(position);
    struct lw_node *node = child_of(position, key, name);
    if (!node)
        return drop(position);
    if (should_time(node, period))
        lw_scope_start_timed(node, now ? now : lw_ticks());
    else
        LW_STORE(node->tally.untimed, node->tally.untimed | 1);
    return node;
}

/* Returns false, and leaves the thread as it was, if this call must record nothing. */
static bool admit(struct lw_node **position)
{
    if (*position == &lw_busy) {
        lw_store_count(LW_INCIDENT_REENTERED);
        return false;
    }
    struct lw_node *root = *position == &lw_unattached ? lw_thread_root() : NULL;
    if (root)
        *position = root;
    if (LW_LOAD(lapwing_on_))
        return true;
    lw_leave(*position);
    return false;
}

static uint32_t open_and_leave(struct lw_node *position, uint64_t key, const char *name,
                               uint32_t period)
{
    uint32_t token = (depth_of(position) + 1) << LW_TAG_DEPTH_SHIFT | LW_NODE_BLOCK;
    lw_leave(open_child(position, key, name, period, 0));
    return token;
}

uint32_t lw_scope_open_site(struct lw_node *position, lapwing_site_ *site, const char *name,
                            enum lw_node_kind kind, uint32_t period)
{
    if (!admit(&position))
        return 0;
    return open_and_leave(position, lw_site_key(site, name, kind), name, period);
}

uint32_t lw_scope_open_key(struct lw_node *position, uint64_t key, const char *name)
{
    return admit(&position) ? open_and_leave(position, key, name, 0) : 0;
}

static uint64_t elapsed(const struct lw_node *node, uint64_t now)
{
    if ((int64_t)(now - node->start) >= 0)
        return now - node->start;
    lw_store_count(LW_INCIDENT_CLOCK_JUMP);
    return 0;
}

static struct lw_node *finish(struct lw_node *node, uint64_t now)
{
    if (node->tally.sequence & 1) {
        lw_tally_add(lw_local.thread, node, elapsed(node, now));
    } else {
        lw_tally_revive(node);
        LW_STORE(node->tally.untimed, node->tally.untimed + 1);
    }
    return lw_node_parent(node);
}

static struct lw_node *abandon(struct lw_node *node, uint64_t now)
{
    struct lw_tally *tally = &node->tally;
    lw_tally_revive(node);
    uint64_t lasted = tally->sequence & 1 ? elapsed(node, now) : 0;
    LW_STORE(tally->sequence, tally->sequence & ~1ULL);
    LW_STORE(tally->untimed, tally->untimed & ~1ULL);
    LW_ADD(tally->abandoned_ticks, lasted);
    LW_ADD(tally->abandoned, 1);
    return lw_node_parent(node);
}

static struct lw_node *abandon_below(struct lw_node *position, uint32_t depth, uint64_t now)
{
    if (position == &lw_dropping && depth_of(position) > depth) {
        uint32_t levels = depth_of(position) - depth;
        position = undrop(levels < lw_local.dropped_depth ? levels : lw_local.dropped_depth);
    }
    while (depth_of(position) > depth)
        position = abandon(position, now);
    return position;
}

void lw_scope_finish(struct lw_node *position, uint64_t now)
{
    lw_leave(finish(position, now));
}

/* A block that was opened before a fork is deeper than anything open here, and closes nothing. */
void lw_scope_close_block(struct lw_node *position, uint32_t token)
{
    uint32_t depth = lw_tag_depth(token);
    bool is_untimed = depth_of(position) == depth && !(position->tally.sequence & 1);
    uint64_t now = is_untimed ? 0 : lw_ticks();
    position = abandon_below(position, depth, now);
    if (depth_of(position) == depth) {
        if (position == &lw_dropping)
            position = undrop(1);
        else if (position->kind == LW_NODE_BLOCK)
            position = finish(position, now);
    }
    lw_leave(position);
}

static void count_stray_end(const struct lw_node *position)
{
    if (!is_scope(position) && lw_local.inherited_pairs)
        lw_local.inherited_pairs--;
    else
        lw_store_count(LW_INCIDENT_STRAY_END);
}

/* An END never closes a block's scope: that would cut it short and misplace all that follows. */
void lw_scope_end_pair(struct lw_node *position)
{
    if (position == &lw_busy)
        return;
    if (position == &lw_dropping)
        position = undrop(1);
    else if (position->kind == LW_NODE_PAIR)
        position = finish(position, lw_ticks());
    else if (position == &lw_unattached && lw_local.inherited_pairs)
        lw_local.inherited_pairs--;
    else if (admit(&position))
        count_stray_end(position);
    lw_leave(position);
}

/* The sibling is of the same kind, so a block closes it if it would have closed the first. */
void lw_scope_next(struct lw_node *position, lapwing_site_ *site, const char *name)
{
    if (!admit(&position))
        return;
    uint64_t now = lw_ticks();
    enum lw_node_kind kind = position->kind == LW_NODE_BLOCK ? LW_NODE_BLOCK : LW_NODE_PAIR;
    if (position == &lw_dropping)
        position = undrop(1);
    else if (is_scope(position))
        position = finish(position, now);
    else
        count_stray_end(position);
    lw_leave(open_child(position, lw_site_key(site, name, kind), name, 0, now));
}

void lw_scope_abandon_all(void)
{
    lw_leave(abandon_below(lw_enter(), 0, lw_ticks()));
}

uint32_t lw_scope_open_pairs(void)
{
    struct lw_node *position = LW_LOAD(lw_local.current);
    uint32_t pairs = lw_local.inherited_pairs;
    if (position == &lw_dropping) {
        pairs += lw_local.dropped_depth;
        position = lw_local.resume;
    }
    for (; is_scope(position); position = lw_node_parent(position))
        pairs += position->kind == LW_NODE_PAIR;
    return pairs;
}
