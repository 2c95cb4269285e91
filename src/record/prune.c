#include "record/prune.h"

#include "record/call.h"
#include "record/holes.h"
#include "record/recorder.h"
#include "record/stat.h"
#include "record/tally.h"
#include "record/token.h"

enum {
    /* Fewer are not worth the walk. */
    MANY_REMOVED = 64,
    /* A name that was only reset is still known, so it stays unless this many are empty and as many
     * new paths follow. A program with fixed names thus loses none. */
    MANY_RESET = 1024,
    /* New paths between condemning and freeing, where no name needs that time to come back. */
    SHORT_WAIT = 16
};

/* Which of the empty nodes to choose. */
enum {
    REMOVED = 1,
    RESET = 2,
    CONDEMNED = 4
};

static struct lw_node *next_node(const struct lw_node *node)
{
    return node->next ? lw_at(node->next) : NULL;
}

/* An open span, or a call that was left and may still end, outlives a reset. */
static bool is_unused(const struct lw_node *node)
{
    return !LW_LOAD(node->valid) && !LW_LOAD(lw_node_tail(node)->pins) &&
           !(lw_kind_is_stat(node->kind) && LW_LOAD(node->tally.unended));
}

void lw_prune_count(struct lw_empty_nodes *empty, const struct lw_node *node)
{
    if (is_unused(node))
        ++*(LW_LOAD(node->removed) ? &empty->removed : &empty->reset);
}

static bool is_wanted(const struct lw_node *node, unsigned which)
{
    if (node->kind == LW_NODE_SET)
        return true;
    unsigned is = LW_LOAD(node->removed) ? REMOVED : RESET;
    return is_unused(node) && which & (lw_node_tail(node)->is_condemned ? is | CONDEMNED : is);
}

static void spare(struct lw_node *node)
{
    for (; lw_node_tail(node)->is_chosen; node = lw_node_parent(node))
        lw_node_tail(node)->is_chosen = false;
}

static void spare_holder(struct lw_link *link)
{
    spare((struct lw_node *)(link->open ? link - 1 : link));
}

/* With the nodes that a fast path at this place may have guessed, and those it will go back to. */
static void spare_place(struct lw_link *cursor)
{
    if (cursor == LW_UNATTACHED)
        return;
    struct lw_link *link = lw_recorded_place(cursor);
    spare_holder(link);
    spare(lw_node_guessed_at(link));
    if (lw_node_open_at(link)->token)
        spare(lw_node_guessed_at(&lw_node_open_at(link)->after));
    while (lw_node_open_at(link)->token)
        spare_holder(link = lw_call_outside(lw_node_open_at(link)));
}

static void forget_guess_if_chosen(struct lw_link *link)
{
    if (lw_node_tail(lw_node_guessed_at(link))->is_chosen)
        lw_node_forget_guess(link, lw_local.thread);
}

/* Marks the nodes that can go with all their descendants. `cursor` is null for an exited thread. */
static void choose(struct lw_thread *thread, unsigned which, struct lw_link *cursor)
{
    struct lw_node *root = lw_at(thread->root);
    for (struct lw_node *node = next_node(root); node; node = next_node(node)) {
        lw_node_tail(node)->is_chosen = is_wanted(node, which);
        if (!lw_node_tail(node)->is_chosen)
            spare(lw_node_parent(node));
    }
    if (!cursor)
        return;
    spare_place(cursor);
    forget_guess_if_chosen(&root->inside);
    for (struct lw_node *node = next_node(root); node; node = next_node(node)) {
        forget_guess_if_chosen(&node->inside);
        forget_guess_if_chosen(&node->after);
    }
}

static void condemn(struct lw_thread *thread, unsigned which, struct lw_link *cursor)
{
    choose(thread, which, cursor);
    for (struct lw_node *node = lw_at(thread->root); node; node = next_node(node))
        lw_node_tail(node)->is_condemned = lw_node_tail(node)->is_chosen;
}

/* One store unlinks a node. The newest go first, so that a kill leaves no child without its parent.
 * Returns them as a list through `after.next`, while `label` holds the node before each. */
static lw_ref unlink_chosen(struct lw_thread *thread)
{
    lw_ref newest_chosen = 0;
    struct lw_node *before = lw_at(thread->root);
    for (struct lw_node *node; (node = next_node(before)); before = node) {
        if (!lw_node_tail(node)->is_chosen) {
            thread->newest_node = lw_ref_of(node);
            continue;
        }
        lw_token_leave_ring(node);
        thread->node_count--;
        node->label = lw_ref_of(before);
        node->after.next = (int32_t)newest_chosen;
        newest_chosen = lw_ref_of(node);
    }
    for (lw_ref ref = newest_chosen; ref;) {
        const struct lw_node *node = lw_at(ref);
        LW_PUBLISH(((struct lw_node *)lw_at(node->label))->next, node->next);
        ref = (lw_ref)node->after.next;
    }
    return newest_chosen;
}

/* Under the tree lock, with the epoch odd. The store lock keeps out a search for a moved call. */
static void sweep(struct lw_thread *thread, unsigned which, struct lw_link *cursor)
{
    lw_store_lock();
    choose(thread, which, cursor);
    LW_PUBLISH(lw_header->required_features, lw_header->required_features | LW_FEATURE_PRUNED);
    thread->newest_node = thread->root;
    lw_ref ref = unlink_chosen(thread);
    lw_store_unlock();
    if (ref)
        lw_node_table_refill(thread);
    if (cursor && lw_local.recent_stats)
        memset(lw_local.recent_stats, 0, LW_RECENT_STATS * sizeof(lw_ref));
    while (ref) {
        struct lw_node *node = lw_at(ref);
        ref = (lw_ref)node->after.next;
        lw_tally_free(thread, &node->tally, lw_kind_is_real(node->kind));
        lw_holes_add(thread, node, lw_node_bytes(node->name_length));
    }
    lw_holes_settle(thread);
}

static unsigned worth_pruning(struct lw_empty_nodes empty)
{
    if (lw_store_is_full())
        return empty.removed || empty.reset ? REMOVED | RESET : 0;
    return (empty.removed >= MANY_REMOVED ? REMOVED : 0) | (empty.reset > MANY_RESET ? RESET : 0);
}

/* An exited thread makes no new paths, so its names have until the next reset of everything. */
void lw_prune_after_reset(struct lw_thread *thread, struct lw_empty_nodes empty, bool of_everything,
                          struct lw_link *cursor)
{
    unsigned which = worth_pruning(empty);
    unsigned at_once = lw_store_is_full() ? which : which & REMOVED;
    if (LW_ACQUIRE(thread->state) != LW_THREAD_LIVE) {
        bool waits = of_everything && which & ~at_once;
        if (at_once || waits)
            sweep(thread, waits ? at_once | CONDEMNED : at_once, NULL);
        if (waits)
            condemn(thread, RESET, NULL);
        return;
    }
    if (at_once && thread == lw_local.thread && cursor != LW_BUSY) {
        sweep(thread, at_once, cursor);
        which &= ~at_once;
    }
    if (which)
        LW_STORE(thread->is_prunable, (uint8_t)which);
}

/* It never waits for the tree lock: a snapshot holds that while it calls the host's malloc, which
 * may be what has opened this scope. */
void lw_prune_step(struct lw_link *cursor)
{
    struct lw_thread *thread = lw_local.thread;
    if (!thread->prune_after) {
        unsigned which = __atomic_exchange_n(&thread->is_prunable, 0, __ATOMIC_RELAXED);
        condemn(thread, which, cursor);
        thread->prune_after = which & RESET ? MANY_RESET : SHORT_WAIT;
    } else if (thread->prune_after > SHORT_WAIT && lw_store_is_full()) {
        thread->prune_after = SHORT_WAIT;
    } else if (thread->prune_after > 1) {
        thread->prune_after--;
    } else if (lw_recorder_try_lock_trees()) {
        lw_store_advance_epoch();
        sweep(thread, CONDEMNED, cursor);
        lw_store_advance_epoch();
        lw_recorder_unlock_trees();
        thread->prune_after = 0;
    }
}
