/* Calls that can be suspended. call.h says how a thread gets in and out of one. */
#include "record/call.h"

#include "record/jumps.h"
#include "record/name.h"
#include "record/overrun.h"
#include "record/recorder.h"
#include "record/scope.h"
#include "record/tally.h"
#include "record/thread.h"
#include "record/timeline.h"

/* Until it ends, it pins its node and is one of that node's `unended`. */
struct call {
    const lapwing_name *name;
    uint64_t start, path;
    uint64_t turn;                   /* When its latest turn began. It is the node's `start`. */
    uint64_t home_ticks, away_ticks; /* Of its finished turns, on that tree and on others. */
    uint64_t tree;                   /* The serial of the thread that began it. */
    lw_ref thread, node;
    uint32_t generation;
};

static_assert(sizeof(struct call) <= sizeof(lapwing_call), "room");

/* One that was dropped, has ended or is a parent process's has no node. */
static struct call unpack(const lapwing_call *packed)
{
    struct call call = {0};
    if (packed)
        memcpy(&call, packed, sizeof call);
    if (call.generation != lw_recorder_generation())
        call.node = 0;
    return call;
}

static bool is_in_call(const struct lw_node *node, uint64_t start)
{
    return lw_call_is_entered(node) && node->tally.sequence & 1 && node->start == start;
}

/* If scopes are still open inside the call, it stays on the cursor's path as an ended range. */
static struct lw_link *step_out(struct lw_link *cursor)
{
    struct lw_link *link = lw_recorded_place(cursor);
    for (struct lw_node *node; (node = lw_node_open_at(link))->token;
         link = lw_call_outside(node)) {
        if (!lw_call_is_entered(node) || !(node->tally.sequence & 1))
            continue;
        lw_tally_close(&node->tally);
        if (link != cursor)
            lw_node_forget_guess(link, lw_local.thread);
        break;
    }
    return lw_scope_skip_ended(cursor);
}

static bool lies_under(struct lw_node *node, const struct lw_node *ancestor)
{
    while (node->token && node != ancestor)
        node = lw_node_parent(node);
    return node == ancestor;
}

/* If so, jumping to it could open a node that is open already. */
static bool holds_open_scopes(struct lw_link *link, const struct lw_node *target)
{
    for (struct lw_node *node; (node = lw_node_open_at(link))->token; link = lw_call_outside(node))
        if (node == target || (lw_call_is_entered(node) && lies_under(node, target)))
            return true;
    return false;
}

static struct lw_link *step_in(struct lw_link *cursor, struct lw_node *node, uint64_t start)
{
    if (cursor != LW_DROPPING && !holds_open_scopes(cursor, node)) {
        LW_STORE(node->entered_from, lw_ref_of(cursor));
        cursor = &node->inside;
    }
    if (lw_call_is_entered(node)) {
        lw_tally_revive(node);
        lw_scope_start_timed(node, start);
    }
    return cursor;
}

static struct lw_node *find_folded(uint64_t path)
{
    for (lw_ref ref = LW_ACQUIRE(lw_header->threads); ref;) {
        const struct lw_thread *thread = lw_at(ref);
        lw_ref at = LW_ACQUIRE(thread->state) == LW_THREAD_FOLDED ? thread->root : 0;
        for (; at; at = ((struct lw_node *)lw_at(at))->next)
            if (lw_node_tail(lw_at(at))->path == path)
                return lw_at(at);
        ref = thread->next;
    }
    return NULL;
}

static bool has_its_tree(const struct call *call)
{
    const struct lw_thread *thread = lw_at(call->thread);
    return LW_ACQUIRE(thread->state) != LW_THREAD_FREE && thread->serial == call->tree;
}

static struct lw_node *copy_path(struct lw_node *model)
{
    if (!LW_LOAD(model->token))
        return lw_at(lw_local.thread->root);
    struct lw_node *parent = copy_path(lw_node_parent(model));
    struct lw_node *node = parent ? lw_node_find(lw_local.thread, parent, model->key) : NULL;
    return node || !parent ? node : lw_node_copy(lw_local.thread, parent, model);
}

static void lend(struct lw_node *node, uint64_t ticks)
{
    __atomic_fetch_add(&node->tally.lent_ticks, ticks, __ATOMIC_RELAXED);
}

/* Returns the ticks of its turns that the node still had. A reset may have taken some. */
static uint64_t release(const struct call *call, struct lw_node *node)
{
    uint64_t held = LW_LOAD(node->tally.unended_ticks), taken;
    do
        taken = held < call->home_ticks ? held : call->home_ticks;
    while (taken && !__atomic_compare_exchange_n(&node->tally.unended_ticks, &held, held - taken,
                                                 false, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    lw_tally_take_away(&node->tally.unended, 1);
    if (has_its_tree(call))
        lw_node_pin(node, -1);
    return taken;
}

/* This thread's node for the path on which another began the call. A reset may have freed that. */
static struct lw_node *find_counterpart(const struct call *call, bool is_ending)
{
    lw_recorder_lock_trees();
    struct lw_node *home = has_its_tree(call) ? lw_at(call->node) : find_folded(call->path);
    struct lw_node *node = home ? copy_path(home)
                                : lw_node_find_or_create(lw_at(lw_local.thread->root),
                                                         lw_name_key(call->name, LW_NODE_RANGE),
                                                         lw_name_text(call->name));
    uint64_t borrowed = home && is_ending ? release(call, home) : 0;
    if (node && borrowed) {
        lend(home, borrowed);
        lw_tally_revive(node);
        lend(node, -borrowed);
    }
    lw_recorder_unlock_trees();
    if (node)
        LW_STORE(node->is_concurrent, 1);
    return node;
}

/* Null when there is no room. */
static struct lw_node *find_node(const struct call *call, bool is_ending)
{
    if (!lw_local.thread)
        return NULL;
    if (lw_local.thread->serial != call->tree)
        return find_counterpart(call, is_ending);
    if (is_ending)
        release(call, lw_at(call->node));
    return lw_at(call->node);
}

bool lapwing_call_begin(lapwing_call *call, const lapwing_name *name)
{
    *call = (lapwing_call){{0}};
    struct lw_link *cursor = name ? lw_scope_admit() : NULL;
    if (!cursor)
        return false;
    struct lw_node *node =
        lw_scope_find_child(cursor, lw_name_key(name, LW_NODE_RANGE), lw_name_text(name));
    if (node) {
        lw_tally_revive(node);
        LW_STORE(node->is_concurrent, 1);
        __atomic_fetch_add(&node->tally.unended, 1, __ATOMIC_RELAXED);
        lw_node_pin(node, 1);
        cursor = step_out(cursor);
        struct call begun = {.name = name,
                             .start = lw_ticks(),
                             .path = lw_node_tail(node)->path,
                             .tree = lw_local.thread->serial,
                             .thread = lw_ref_of(lw_local.thread),
                             .node = lw_ref_of(node),
                             .generation = lw_local.generation};
        begun.turn = begun.start;
        memcpy(call, &begun, sizeof begun);
        cursor = step_in(cursor, node, begun.start);
    }
    lw_move(cursor);
    return node != NULL;
}

void lapwing_call_switch(const lapwing_call *call)
{
    struct call next = unpack(call);
    struct lw_link *cursor = next.node || lw_local.thread ? lw_scope_admit() : NULL;
    if (!cursor)
        return;
    struct lw_node *node = next.node ? find_node(&next, false) : NULL;
    if (!node)
        cursor = step_out(cursor);
    else if (!is_in_call(node, next.turn))
        cursor = step_in(step_out(cursor), node, next.turn);
    lw_move(cursor);
}

static uint64_t less_idle(uint64_t ticks, int64_t idle_ns)
{
    uint64_t idle = idle_ns > 0 ? lw_clock_ticks_in((double)idle_ns) : 0;
    return ticks > idle ? ticks - idle : 0;
}

static void count_turn(struct call *call, struct lw_node *node, uint64_t active)
{
    uint64_t counted = call->home_ticks + call->away_ticks;
    uint64_t ticks = active > counted ? active - counted : 0;
    lw_tally_revive(node);
    if (lw_local.thread->serial != call->tree) {
        call->away_ticks += ticks;
        lend(node, ticks);
        return;
    }
    call->home_ticks += ticks;
    if (!LW_LOAD(node->tally.unended)) /* After a reset. */
        __atomic_fetch_add(&node->tally.unended, 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&node->tally.unended_ticks, ticks, __ATOMIC_RELAXED);
}

void lapwing_call_turn(lapwing_call *call, int64_t idle_ns)
{
    struct call turned = unpack(call);
    struct lw_link *cursor = turned.node ? lw_scope_admit() : NULL;
    if (!cursor)
        return;
    struct lw_node *node = find_node(&turned, false);
    if (node) {
        uint64_t now = lw_ticks_in_order();
        if (is_in_call(node, turned.turn))
            LW_STORE(node->start, now);
        turned.turn = now;
        count_turn(&turned, node, less_idle(lw_jumps_elapsed(turned.start, now), idle_ns));
        memcpy(call, &turned, sizeof turned);
    }
    lw_move(cursor);
}

static struct lw_link *count_call(struct lw_link *cursor, struct lw_node *node,
                                  const struct call *call, uint64_t length, int64_t idle_ns)
{
    if (is_in_call(node, call->turn))
        cursor = step_out(cursor);
    if (!(node->tally.sequence & 1))
        LW_STORE(node->start, call->start);
    lw_tally_add_beside_open(lw_local.thread, node, less_idle(length, idle_ns));
    if (call->away_ticks)
        lend(node, -call->away_ticks);
    lw_timeline_add_overlapping(node, call->start, length);
    return cursor;
}

void lapwing_call_end_late(lapwing_call *call, int64_t idle_ns, const int64_t *since_ns,
                           size_t count)
{
    struct call ended = unpack(call);
    if (!ended.node)
        return;
    uint64_t now = lw_ticks_in_order();
    *call = (lapwing_call){{0}};
    struct lw_link *cursor = lw_scope_admit();
    if (!cursor)
        return;
    struct lw_node *node = find_node(&ended, true);
    uint64_t length = lw_jumps_elapsed(ended.start, now);
    if (node)
        cursor = count_call(cursor, node, &ended, length, idle_ns);
    else
        lw_store_count(LW_INCIDENT_NO_ROOM);
    if (node && idle_ns <= 0)
        lw_overrun_add(node, ended.start, length, since_ns, count);
    lw_move(cursor);
}

void lapwing_call_end(lapwing_call *call, int64_t idle_ns)
{
    lapwing_call_end_late(call, idle_ns, NULL, 0);
}

bool lapwing_call_move(lapwing_call *call, int64_t idle_ns)
{
    struct call moved = unpack(call);
    struct lw_link *cursor = moved.node ? lw_scope_admit() : NULL;
    if (!cursor)
        return false;
    const struct lw_node *node = lw_scope_find_child(cursor, lw_name_key(moved.name, LW_NODE_RANGE),
                                                     lw_name_text(moved.name));
    bool is_elsewhere = node && lw_node_tail(node)->path != moved.path;
    lw_move(cursor);
    if (is_elsewhere) {
        lapwing_call_end(call, idle_ns);
        lapwing_call_begin(call, moved.name);
    }
    return is_elsewhere;
}
