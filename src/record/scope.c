#include "record/scope.h"

#include "record/jumps.h"
#include "record/range.h"
#include "record/settings.h"
#include "record/tally.h"
#include "record/thread.h"
#include "record/timeline.h"

/* With the thread busy, the functions here take its cursor and give the next one. */

static uint32_t recorded_depth(struct lw_link *cursor)
{
    return lw_token_depth(lw_node_open_at(cursor)->token);
}

static uint32_t depth_of(struct lw_link *cursor)
{
    return cursor == LW_DROPPING ? recorded_depth(lw_local.resume) + lw_local.dropped_depth
                                 : recorded_depth(cursor);
}

/* Everything inside a dropped scope is dropped with it, and counted for the same reason. */
static struct lw_link *drop(struct lw_link *cursor)
{
    if (cursor != LW_DROPPING) {
        lw_local.resume = cursor;
        lw_local.dropped_depth = 0;
    }
    lw_local.dropped_depth++;
    bool too_deep = recorded_depth(lw_local.resume) >= lw_settings.max_depth;
    lw_store_count(too_deep ? LW_INCIDENT_TOO_DEEP : LW_INCIDENT_NO_ROOM);
    return LW_DROPPING;
}

static struct lw_link *undrop(void)
{
    return --lw_local.dropped_depth ? LW_DROPPING : lw_local.resume;
}

static bool can_nest(struct lw_link *cursor)
{
    return cursor != LW_UNATTACHED && cursor != LW_DROPPING &&
           recorded_depth(cursor) < lw_settings.max_depth;
}

/* With a `now` of 0 it reads the clock itself, as late as it can. */
static struct lw_link *open_child(struct lw_link *cursor, uint64_t key, const char *name,
                                  uint32_t period, uint64_t now)
{
    struct lw_node *node =
        can_nest(cursor) ? lw_node_find_or_create(lw_node_open_at(cursor), key, name) : NULL;
    if (!node)
        return drop(cursor);
    if (lw_range_has_ended(lw_node_open_at(cursor)))
        lw_range_forget_guess(&node->after);
    /* A node that is never guessed is never opened by a fast path. */
    if (!lw_node_is_slow(node))
        LW_STORE(cursor->next, lw_node_distance(cursor, node));
    if (period >= 2 && !lw_scope_is_due(node)) {
        LW_STORE(node->tally.untimed, node->tally.untimed | 1);
        return &node->inside;
    }
    if (period >= 2)
        lw_scope_draw_gap(node, period);
    lw_scope_start_timed(node, now ? now : lw_ticks());
    return &node->inside;
}

/* Marks the thread busy and gives its cursor, or null if this call must record nothing. */
static struct lw_link *admit(void)
{
    struct lw_link *cursor = lw_enter();
    if (cursor == LW_BUSY) {
        lw_store_count(LW_INCIDENT_REENTERED);
        return NULL;
    }
    struct lw_node *root = cursor == LW_UNATTACHED ? lw_thread_root() : NULL;
    if (root)
        cursor = &root->inside;
    if (LW_LOAD(lapwing_on_))
        return lw_range_skip_ended(cursor);
    lw_move(cursor);
    return NULL;
}

static uint32_t move_into(struct lw_link *cursor)
{
    uint32_t token = lw_token(depth_of(cursor), LW_NODE_BLOCK);
    lw_move(cursor);
    return token;
}

uint32_t lw_scope_open_site(lapwing_site_ *site, const char *name, uint32_t period,
                            enum lw_node_kind kind)
{
    struct lw_link *cursor = admit();
    return cursor ? move_into(open_child(cursor, lw_site_key(site, name, kind), name, period, 0))
                  : 0;
}

uint32_t lw_scope_open_key(uint64_t key, const char *name)
{
    struct lw_link *cursor = admit();
    return cursor ? move_into(open_child(cursor, key, name, 0, 0)) : 0;
}

enum lw_incident lw_scope_open_range(struct lw_range *range, uint64_t key, const char *name)
{
    range->node = NULL;
    struct lw_link *cursor = admit();
    if (!cursor)
        return LW_INCIDENT_REENTERED;
    struct lw_link *inside = open_child(cursor, key, name, 0, 0);
    if (inside != LW_DROPPING) {
        lw_range_note(range, lw_node_open_at(inside));
        lw_move(inside);
        return LW_RANGE_OPENED;
    }
    /* Dropped scopes are only a number, which a range that ends out of turn would upset. */
    bool too_deep = recorded_depth(lw_local.resume) >= lw_settings.max_depth;
    lw_move(undrop());
    return too_deep ? LW_INCIDENT_TOO_DEEP : LW_INCIDENT_NO_ROOM;
}

bool lw_scope_open_at(const char *name, uint64_t ticks)
{
    struct lw_link *cursor = admit();
    if (cursor)
        lw_move(open_child(cursor, lw_site_key(NULL, name, LW_NODE_BLOCK), name, 0, ticks));
    return cursor != NULL;
}

static struct lw_node *find_lap(struct lw_node *parent, uint64_t name_key, const char *name,
                                uint64_t number)
{
    bool later = number > lw_settings.max_laps;
    uint32_t shown = (uint32_t)(later ? lw_settings.max_laps + 1 : number);
    uint64_t key = lw_key(lw_hash_mix(name_key + shown), LW_NODE_LAP);
    struct lw_node *node = lw_node_find(lw_local.thread, parent, key);
    return node ? node : lw_node_create_lap(parent, key, name, shown, later);
}

uint32_t lapwing_scope_open_lap_(lapwing_site_ *site, const char *name, uint64_t number)
{
    struct lw_link *cursor = admit();
    if (!cursor)
        return 0;
    uint64_t key = lw_site_key(site, name, LW_NODE_LAP);
    struct lw_node *node =
        can_nest(cursor) ? find_lap(lw_node_open_at(cursor), key, name, number) : NULL;
    if (!node)
        return move_into(drop(cursor));
    LW_STORE(node->lap_in_call, number < UINT32_MAX ? (uint32_t)number : UINT32_MAX);
    lw_scope_start_timed(node, lw_ticks());
    return move_into(&node->inside);
}

static struct lw_link *finish(struct lw_link *cursor, uint64_t now)
{
    if (cursor == LW_DROPPING)
        return undrop();
    struct lw_node *node = lw_node_open_at(cursor);
    if (node->tally.sequence & 1) {
        uint64_t length = lw_jumps_elapsed(node->start, now);
        lw_tally_add(lw_local.thread, node, length);
        lw_timeline_add_scope(node, length, 0);
    } else if (node->tally.untimed & 1) {
        lw_tally_revive(node);
        LW_STORE(node->tally.untimed, node->tally.untimed + 1);
    }
    return &node->after;
}

static struct lw_link *abandon(struct lw_link *cursor, uint64_t now)
{
    if (cursor == LW_DROPPING)
        return undrop();
    struct lw_node *node = lw_node_open_at(cursor);
    if (lw_range_has_ended(node))
        return &node->after;
    struct lw_tally *tally = &node->tally;
    lw_tally_revive(node);
    bool timed = tally->sequence & 1;
    uint64_t lasted = timed ? lw_jumps_elapsed(node->start, now) : 0;
    LW_STORE(tally->sequence, tally->sequence & ~1ULL);
    LW_STORE(tally->untimed, tally->untimed & ~1ULL);
    LW_ADD(tally->unended_ticks, lasted);
    LW_ADD(tally->unended, 1);
    if (timed)
        lw_timeline_add_scope(node, lasted, LW_EVENT_UNENDED);
    return &node->after;
}

/* The kind in the token of the innermost recorded scope, and 0 if there is none. */
static enum lw_node_kind closer_of(struct lw_link *cursor)
{
    return lw_node_open_at(cursor)->token & LW_KIND_MASK;
}

static struct lw_link *abandon_below(struct lw_link *cursor, uint32_t depth, uint64_t now)
{
    while (depth_of(cursor) > depth)
        cursor = closer_of(cursor) == LW_NODE_RANGE ? lw_range_leave(cursor) : abandon(cursor, now);
    return cursor;
}

/* Leaves the ranges that stand between the cursor and a scope of the program's own. */
static struct lw_link *reach_own_scope(struct lw_link *cursor)
{
    struct lw_link *own = cursor;
    while (closer_of(own) == LW_NODE_RANGE)
        own = &lw_node_open_at(own)->after;
    return closer_of(own) ? abandon_below(cursor, depth_of(own), 0) : cursor;
}

void lw_scope_finish(struct lw_node *node, uint64_t now)
{
    lw_move(LW_BUSY);
    lw_move(finish(&node->inside, now));
}

/* A block that was opened before a fork is deeper than anything open here, and closes nothing. */
void lw_scope_close_block(uint32_t token)
{
    struct lw_link *cursor = lw_enter();
    uint32_t depth = lw_token_depth(token);
    bool is_untimed = depth_of(cursor) == depth && lw_node_open_at(cursor)->tally.untimed & 1;
    uint64_t now = is_untimed ? 0 : lw_ticks();
    cursor = abandon_below(cursor, depth, now);
    if (depth_of(cursor) == depth && (cursor == LW_DROPPING || closer_of(cursor) == LW_NODE_BLOCK))
        cursor = finish(cursor, now);
    lw_move(cursor);
}

static void count_stray_end(struct lw_link *cursor)
{
    if ((!closer_of(cursor) || closer_of(cursor) == LW_NODE_RANGE) && lw_local.inherited_pairs)
        lw_local.inherited_pairs--;
    else
        lw_store_count(LW_INCIDENT_STRAY_END);
}

/* An END never closes a block's scope: that would cut it short and misplace all that follows. */
void lw_scope_end_pair(void)
{
    if (lw_cursor() == LW_UNATTACHED && lw_local.inherited_pairs) {
        lw_local.inherited_pairs--;
        return;
    }
    struct lw_link *cursor = lw_is_busy() ? NULL : admit();
    if (!cursor)
        return;
    cursor = reach_own_scope(cursor);
    if (cursor == LW_DROPPING || closer_of(cursor) == LW_NODE_PAIR)
        cursor = finish(cursor, lw_ticks());
    else
        count_stray_end(cursor);
    lw_move(cursor);
}

/* The sibling is of the same kind, so a block closes it if it would have closed the first. */
void lw_scope_next(lapwing_site_ *site, const char *name)
{
    struct lw_link *cursor = admit();
    if (!cursor)
        return;
    uint64_t now = lw_ticks();
    cursor = reach_own_scope(cursor);
    enum lw_node_kind kind = closer_of(cursor) == LW_NODE_BLOCK ? LW_NODE_BLOCK : LW_NODE_PAIR;
    if (depth_of(cursor) && closer_of(cursor) != LW_NODE_RANGE)
        cursor = finish(cursor, now);
    else
        count_stray_end(cursor);
    lw_move(open_child(cursor, lw_site_key(site, name, LW_NODE_ROOT) | kind, name, 0, now));
}

void lw_scope_abandon_all(void)
{
    struct lw_link *cursor = lw_enter();
    for (uint64_t now = lw_ticks(); depth_of(cursor);)
        cursor = abandon(cursor, now);
    lw_move(cursor);
}

uint32_t lw_scope_depth(void)
{
    return depth_of(lw_range_skip_ended(lw_cursor()));
}

void lw_scope_unwind_at(uint32_t depth, uint64_t ticks)
{
    struct lw_link *cursor = lw_enter();
    while (depth_of(cursor) > depth)
        cursor =
            closer_of(cursor) == LW_NODE_RANGE ? lw_range_leave(cursor) : finish(cursor, ticks);
    lw_move(cursor);
}

void lw_scope_unwind(uint32_t depth)
{
    lw_scope_unwind_at(depth, lw_ticks());
}

uint32_t lw_scope_open_pairs(void)
{
    struct lw_link *cursor = lw_cursor();
    uint32_t pairs = lw_local.inherited_pairs;
    if (cursor == LW_DROPPING) {
        pairs += lw_local.dropped_depth;
        cursor = lw_local.resume;
    }
    for (; closer_of(cursor); cursor = &lw_node_open_at(cursor)->after)
        pairs += closer_of(cursor) == LW_NODE_PAIR;
    return pairs;
}
