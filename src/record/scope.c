#include "record/scope.h"

#include "record/call.h"
#include "record/interleaving.h"
#include "record/jumps.h"
#include "record/late_call.h"
#include "record/prune.h"
#include "record/range.h"
#include "record/settings.h"
#include "record/tally.h"
#include "record/thread.h"
#include "record/timeline.h"

/* With the thread busy, the functions here take its cursor and give the next one. */

static uint32_t recorded_depth(struct lw_link *cursor)
{
    return lw_node_depth(lw_node_open_at(cursor));
}

static uint32_t depth_of(struct lw_link *cursor)
{
    return cursor == LW_DROPPING ? recorded_depth(lw_local.resume) + lw_local.dropped_depth
                                 : recorded_depth(cursor);
}

static void count_dropped(void)
{
    bool too_deep = recorded_depth(lw_local.resume) >= lw_settings.max_depth;
    lw_store_count(too_deep ? LW_INCIDENT_TOO_DEEP : LW_INCIDENT_NO_ROOM);
}

/* Everything inside a dropped scope is dropped with it, and counted for the same reason. */
static struct lw_link *drop(struct lw_link *cursor)
{
    if (cursor != LW_DROPPING) {
        lw_local.resume = cursor;
        lw_local.dropped_depth = lw_local.dropped_token = 0;
    }
    lw_local.dropped_depth++;
    count_dropped();
    return LW_DROPPING;
}

static struct lw_link *undrop(void)
{
    return --lw_local.dropped_depth ? LW_DROPPING : lw_local.resume;
}

struct lw_link *lw_scope_skip_ended(struct lw_link *cursor)
{
    for (struct lw_node *node; lw_scope_has_ended(node = lw_node_open_at(cursor));) {
        if (lw_late_call_has_moved(node))
            lw_late_call_commit(lw_local.thread, node);
        cursor = lw_call_is_entered(node) ? lw_call_go_back(node) : &node->after;
    }
    return cursor;
}

static LW_INLINE struct lw_node *find_child(struct lw_link *cursor, uint64_t key)
{
    return cursor == LW_UNATTACHED || cursor == LW_DROPPING
               ? NULL
               : lw_node_find(lw_local.thread, lw_node_open_at(cursor), key);
}

/* The parent for a new path, or null if there may be none here. */
static struct lw_node *prepare_parent(struct lw_link *cursor)
{
    if (cursor == LW_UNATTACHED || cursor == LW_DROPPING ||
        recorded_depth(cursor) >= lw_settings.max_depth)
        return NULL;
    lw_prune_if_due(cursor);
    return lw_node_open_at(cursor);
}

struct name {
    uint64_t key;
    const char *text;
    bool varies;
};

static struct name name_at(lapwing_site_ *site, const char *text, enum lw_node_kind kind)
{
    return (struct name){lw_site_key(site, text, kind), text, lw_site_varies(site)};
}

static struct lw_link *abandon(struct lw_link *cursor, uint64_t now);

/* Where a scope opens. A tangled thread makes no new path in a block that waits: it leaves those.
 */
static struct lw_link *place_for(struct lw_link *cursor, uint64_t key)
{
    struct lw_node *parent = lw_node_open_at(cursor);
    if (!lw_interleaving_waits(parent) || find_child(cursor, key) ||
        !lw_interleaving_refuses_path(parent))
        return cursor;
    for (uint64_t now = lw_ticks(); lw_interleaving_waits(lw_node_open_at(cursor));)
        cursor = lw_scope_skip_ended(abandon(cursor, now));
    return cursor;
}

static struct lw_node *create_child(struct lw_link *cursor, const struct name *name)
{
    struct lw_node *parent = prepare_parent(cursor);
    if (!parent)
        return NULL;
    return name->varies ? lw_node_create_or_merge(parent, name->key, name->text)
                        : lw_node_create(lw_local.thread, parent, name->key, name->text);
}

/* With a `now` of 0 it reads the clock itself, as late as it can. */
static LW_INLINE struct lw_link *open_child(struct lw_link *cursor, struct name name,
                                            uint32_t period, uint64_t now)
{
    struct lw_node *node = find_child(cursor, name.key);
    if (!node && !(node = create_child(cursor, &name)))
        return drop(cursor);
    if (lw_range_has_ended(lw_node_open_at(cursor)))
        lw_node_forget_guess(&node->after, lw_local.thread);
    /* A node that is never guessed is never opened by a fast path. */
    if (!lw_node_is_slow(node))
        LW_PUBLISH(cursor->next, lw_node_distance(cursor, node));
    if (period >= 2 && !lw_scope_is_due(node)) {
        LW_STORE(node->tally.untimed, node->tally.untimed | 1);
        return &node->inside;
    }
    if (period >= 2)
        lw_scope_draw_gap(node, period);
    lw_scope_start_timed(node, now ? now : lw_ticks());
    return &node->inside;
}

struct lw_link *lw_scope_admit(void)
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
        return lw_scope_has_ended(lw_node_open_at(cursor)) ? lw_scope_skip_ended(cursor) : cursor;
    lw_move(cursor);
    return NULL;
}

struct lw_node *lw_scope_find_child(struct lw_link *cursor, uint64_t key, const char *name)
{
    struct lw_node *node = find_child(cursor, key);
    if (!node && !(node = create_child(cursor, &(struct name){key, name, true}))) {
        drop(cursor);
        undrop();
    }
    return node;
}

static uint32_t move_into(struct lw_link *cursor, enum lw_node_kind kind)
{
    uint32_t token = lw_node_open_at(cursor)->token;
    if (cursor == LW_DROPPING) {
        token = lw_token_of_dropped(lw_local.dropped_depth);
        if (lw_local.dropped_depth == 1 && kind != LW_NODE_PAIR)
            lw_local.dropped_token = token;
    }
    lw_move(cursor);
    return token;
}

uint32_t lw_scope_open_site(lapwing_site_ *site, const char *name, uint32_t period,
                            enum lw_node_kind kind)
{
    struct lw_link *cursor = lw_scope_admit();
    if (!cursor)
        return 0;
    struct name child = name_at(site, name, kind);
    return move_into(open_child(place_for(cursor, child.key), child, period, 0), kind);
}

static struct lw_link *open_varying(struct lw_link *cursor, uint64_t key, const char *name,
                                    uint64_t now)
{
    return open_child(cursor, (struct name){key, name, true}, 0, now);
}

uint32_t lw_scope_open_key(uint64_t key, const char *name)
{
    struct lw_link *cursor = lw_scope_admit();
    return cursor ? move_into(open_varying(place_for(cursor, key), key, name, 0), LW_NODE_BLOCK)
                  : 0;
}

enum lw_incident lw_scope_open_range(struct lw_range *range, uint64_t key, const char *name)
{
    range->node = NULL;
    struct lw_link *cursor = lw_scope_admit();
    if (!cursor)
        return LW_INCIDENT_REENTERED;
    struct lw_link *inside = open_varying(cursor, key, name, 0);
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
    struct lw_link *cursor = lw_scope_admit();
    if (cursor)
        lw_move(open_varying(cursor, lw_site_key(NULL, name, LW_NODE_BLOCK), name, ticks));
    return cursor != NULL;
}

static struct lw_node *find_lap(struct lw_link *cursor, struct name name, uint64_t number)
{
    bool later = number > lw_settings.max_laps;
    uint32_t shown = (uint32_t)(later ? lw_settings.max_laps + 1 : number);
    uint64_t key = lw_key(lw_hash_mix(name.key + shown), LW_NODE_LAP);
    struct lw_node *node = find_child(cursor, key);
    struct lw_node *parent = node ? NULL : prepare_parent(cursor);
    return parent ? lw_node_create_lap(parent, key, name.text, name.varies, shown, later) : node;
}

uint32_t lapwing_scope_open_lap_(lapwing_site_ *site, const char *name, uint64_t number)
{
    struct lw_link *cursor = lw_scope_admit();
    if (!cursor)
        return 0;
    struct lw_node *node = find_lap(cursor, name_at(site, name, LW_NODE_LAP), number);
    if (!node)
        return move_into(drop(cursor), LW_NODE_LAP);
    if (lw_node_kind(node) == LW_NODE_LAP) /* A merged row is a block. */
        LW_STORE(node->lap_in_call, number < UINT32_MAX ? (uint32_t)number : UINT32_MAX);
    lw_scope_start_timed(node, lw_ticks());
    return move_into(&node->inside, LW_NODE_LAP);
}

static struct lw_link *finish(struct lw_link *cursor, uint64_t now)
{
    if (cursor == LW_DROPPING)
        return undrop();
    struct lw_node *node = lw_node_open_at(cursor);
    if (lw_late_call_has_moved(node)) {
        lw_late_call_commit(lw_local.thread, node);
    } else if (node->tally.sequence & 1) {
        uint64_t length = lw_jumps_elapsed(node->start, now);
        lw_tally_add(lw_local.thread, node, length);
        lw_timeline_add_scope(node, length, 0);
    } else if (node->tally.untimed & 1) {
        lw_tally_revive(node);
        LW_STORE(node->tally.untimed, node->tally.untimed + 1);
    }
    return &node->after;
}

/* The kind in the token of the innermost recorded scope, and 0 if there is none. */
static enum lw_node_kind closer_of(struct lw_link *cursor)
{
    return lw_node_open_at(cursor)->token & LW_KIND_MASK;
}

static struct lw_link *abandon(struct lw_link *cursor, uint64_t now)
{
    if (cursor == LW_DROPPING)
        return lw_local.resume;
    if (closer_of(cursor) == LW_NODE_RANGE)
        return lw_range_leave(cursor);
    struct lw_node *node = lw_node_open_at(cursor);
    uint64_t start = LW_LOAD(node->start);
    bool timed = node->tally.sequence & 1 && !(start & LW_START_MOVED);
    uint64_t lasted = timed ? lw_jumps_elapsed(start, now) : 0;
    if (closer_of(cursor) == LW_NODE_PAIR)
        lw_tally_abandon(node, lasted);
    else if (!lw_late_call_leave(node, lasted))
        return finish(cursor, now);
    if (timed)
        lw_timeline_add_scope(node, lasted, LW_EVENT_UNENDED);
    return &node->after;
}

/* `outer` is a place on the cursor's path. */
static struct lw_link *abandon_inside(struct lw_link *cursor, struct lw_link *outer, uint64_t now)
{
    while (cursor != outer)
        cursor = abandon(cursor, now);
    return cursor;
}

/* Leaves the ranges that stand between the cursor and a scope of the program's own. */
static struct lw_link *reach_own_scope(struct lw_link *cursor)
{
    struct lw_link *own = cursor;
    while (closer_of(own) == LW_NODE_RANGE)
        own = lw_call_outside(lw_node_open_at(own));
    return closer_of(own) ? abandon_inside(cursor, own, 0) : cursor;
}

void lw_scope_finish(struct lw_node *node, uint64_t now)
{
    lw_move(LW_BUSY);
    lw_move(finish(&node->inside, now));
}

/* The place on the cursor's path that is directly in the block, or null. */
static struct lw_link *find_block(struct lw_link *cursor, uint32_t token)
{
    struct lw_link *link = lw_recorded_place(cursor);
    for (struct lw_node *node; (node = lw_node_open_at(link))->token; link = lw_call_outside(node))
        if (node->token == token)
            return link;
    return NULL;
}

/* How many dropped scopes are open down to this block, or 0 if it is not one of them. */
static uint32_t dropped_depth_of(struct lw_link *cursor, uint32_t token)
{
    uint32_t depth = token == lw_local.dropped_token ? 1 : lw_token_dropped_depth(token);
    return cursor == LW_DROPPING && depth <= lw_local.dropped_depth ? depth : 0;
}

/* A block that was opened before a fork belongs to the parent, and closes nothing. */
static struct lw_link *close_out_of_turn(struct lw_link *cursor, uint32_t token)
{
    uint32_t dropped_depth = dropped_depth_of(cursor, token);
    if (dropped_depth) {
        lw_local.dropped_depth = dropped_depth;
        return undrop();
    }
    if (cursor == LW_BUSY || lw_token_dropped_depth(token) || lw_token_is_inherited(token))
        return cursor;
    uint64_t now = lw_ticks_in_order();
    if (lw_late_call_end_left(token, now))
        return cursor;
    struct lw_link *inside = find_block(cursor, token);
    if (inside)
        return finish(abandon_inside(cursor, inside, now), now);
    if (!lw_late_call_end_moved(token, now))
        lw_store_count(LW_INCIDENT_LOST_SCOPE);
    return cursor;
}

void lw_scope_close_block(uint32_t token)
{
    struct lw_link *cursor = lw_enter();
    const struct lw_node *node = lw_node_open_at(cursor);
    if (token && node->token == token)
        cursor = finish(cursor, node->tally.untimed & 1 ? 0 : lw_ticks());
    else if (token)
        cursor = close_out_of_turn(cursor, token);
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
    struct lw_link *cursor = lw_is_busy() ? NULL : lw_scope_admit();
    if (!cursor)
        return;
    cursor = reach_own_scope(cursor);
    if (cursor == LW_DROPPING || closer_of(cursor) == LW_NODE_PAIR)
        cursor = finish(cursor, lw_ticks());
    else
        count_stray_end(cursor);
    lw_move(cursor);
}

/* The block's token goes on to the sibling, even if that is dropped. */
static struct lw_link *open_next_of_block(struct lw_link *cursor, struct name name, uint64_t now)
{
    struct lw_node *node = lw_node_open_at(cursor);
    cursor = open_child(finish(cursor, now), name, 0, now);
    if (cursor == LW_DROPPING) {
        lw_local.dropped_token = node->token;
        lw_token_renew(node);
    } else {
        lw_token_share(node, lw_node_open_at(cursor));
    }
    return cursor;
}

static struct lw_link *open_next_of_pair(struct lw_link *cursor, struct name name, uint64_t now)
{
    if (cursor == LW_DROPPING && lw_local.dropped_depth == 1 && lw_local.dropped_token) {
        count_dropped();
        return cursor;
    }
    if (depth_of(cursor) && closer_of(cursor) != LW_NODE_RANGE)
        cursor = finish(cursor, now);
    else
        count_stray_end(cursor);
    return open_child(cursor, name, 0, now);
}

/* The sibling is of the same kind, so a block closes it if it would have closed the first. */
void lw_scope_next(lapwing_site_ *site, const char *text)
{
    struct lw_link *cursor = lw_scope_admit();
    if (!cursor)
        return;
    uint64_t now = lw_ticks();
    cursor = reach_own_scope(cursor);
    struct name name = name_at(site, text, LW_NODE_ROOT);
    bool is_block = closer_of(cursor) == LW_NODE_BLOCK;
    name.key |= is_block ? LW_NODE_BLOCK : LW_NODE_PAIR;
    lw_move(is_block ? open_next_of_block(cursor, name, now)
                     : open_next_of_pair(cursor, name, now));
}

void lw_scope_abandon_all(void)
{
    struct lw_link *cursor = lw_enter();
    for (uint64_t now = lw_ticks(); depth_of(cursor);) {
        struct lw_node *node = lw_node_open_at(cursor);
        if (lw_range_has_ended(node) || lw_call_is_entered(node) ||
            closer_of(cursor) != LW_NODE_RANGE) {
            cursor = abandon(cursor, now);
            continue;
        }
        uint64_t lasted = lw_jumps_elapsed(node->start, now);
        lw_tally_abandon(node, lasted);
        lw_timeline_add_scope(node, lasted, LW_EVENT_UNENDED);
        cursor = &node->after;
    }
    lw_late_calls_retire(lw_local.thread);
    lw_move(cursor);
}

uint32_t lw_scope_depth(void)
{
    struct lw_link *cursor = lw_cursor();
    while (lw_scope_has_ended(lw_node_open_at(cursor)))
        cursor = lw_call_outside(lw_node_open_at(cursor));
    return depth_of(cursor);
}

void lw_scope_unwind_at(uint32_t depth, uint64_t ticks)
{
    struct lw_link *cursor = lw_enter();
    while (depth_of(cursor) > depth)
        cursor =
            closer_of(cursor) == LW_NODE_RANGE ? lw_range_leave(cursor) : finish(cursor, ticks);
    lw_move(cursor);
}

/* The blocks that it ends may still be closed, and must then close nothing. */
void lw_scope_unwind(uint32_t depth)
{
    uint64_t now = lw_ticks();
    struct lw_link *cursor = lw_enter();
    struct lw_link *link = lw_recorded_place(cursor);
    for (; recorded_depth(link) > depth; link = lw_call_outside(lw_node_open_at(link)))
        if (closer_of(link) == LW_NODE_BLOCK)
            lw_late_call_cancel(lw_node_open_at(link), now);
    lw_move(cursor);
    lw_scope_unwind_at(depth, now);
}

void lw_scope_unwind_block(uint32_t token)
{
    struct lw_link *cursor = lw_cursor();
    struct lw_link *inside = find_block(cursor, token);
    uint32_t dropped_depth = dropped_depth_of(cursor, token);
    if (dropped_depth)
        lw_scope_unwind(recorded_depth(lw_local.resume) + dropped_depth - 1);
    else if (inside)
        lw_scope_unwind(recorded_depth(inside) - 1);
}

uint32_t lw_scope_open_pairs(void)
{
    struct lw_link *cursor = lw_cursor();
    uint32_t pairs = lw_local.inherited_pairs;
    if (cursor == LW_DROPPING) {
        pairs += lw_local.dropped_depth;
        cursor = lw_local.resume;
    }
    for (; closer_of(cursor); cursor = lw_call_outside(lw_node_open_at(cursor)))
        pairs += closer_of(cursor) == LW_NODE_PAIR;
    return pairs;
}
