#include "record/range.h"

#include "record/call.h"
#include "record/jumps.h"
#include "record/scope.h"
#include "record/tally.h"
#include "record/timeline.h"

struct lw_link *lw_range_leave(struct lw_link *cursor)
{
    struct lw_node *node = lw_node_open_at(cursor);
    if (lw_call_is_entered(node))
        return lw_call_go_back(node);
    if (!lw_range_has_ended(node)) {
        lw_tally_abandon(node, 0);
        lw_node_pin(node, 1);
    }
    return &node->after;
}

static uint64_t note_overlap(const struct lw_range *range, uint64_t now)
{
    uint64_t length = lw_jumps_elapsed(range->start, now);
    lw_timeline_add_overlapping(range->node, range->start, length);
    lw_store_count(LW_INCIDENT_RANGE_OVERLAP);
    return length;
}

static void close_left(const struct lw_range *range, uint64_t now)
{
    struct lw_tally *tally = &range->node->tally;
    lw_tally_add_beside_open(lw_local.thread, range->node, note_overlap(range, now));
    if (tally->unended)
        LW_STORE(tally->unended, tally->unended - 1);
    lw_node_pin(range->node, -1);
}

/* Gives the place on the cursor's path that is directly in the range, or null if it was left. */
static struct lw_link *find_inside(const struct lw_range *range, struct lw_link *cursor,
                                   bool *holds_own_scope)
{
    *holds_own_scope = cursor == LW_DROPPING;
    struct lw_link *link = lw_recorded_place(cursor);
    for (struct lw_node *node; (node = lw_node_open_at(link))->token;
         link = lw_call_outside(node)) {
        if (lw_range_is_call_of(range, node))
            return link;
        *holds_own_scope |= lw_node_kind(node) != LW_NODE_RANGE;
    }
    return NULL;
}

void lw_range_close_anywhere(const struct lw_range *range)
{
    lw_check_fork();
    if (!range->node || range->tree != lw_local.trees_left)
        return;
    uint64_t now = lw_ticks();
    struct lw_link *cursor = lw_enter();
    if (cursor == LW_BUSY) {
        lw_store_count(LW_INCIDENT_REENTERED);
        return;
    }
    bool holds_own_scope;
    struct lw_link *inside = find_inside(range, cursor, &holds_own_scope);
    if (!inside) {
        close_left(range, now);
        lw_move(cursor);
    } else if (holds_own_scope) {
        lw_tally_add(lw_local.thread, range->node, note_overlap(range, now));
        lw_node_forget_guess(inside, lw_local.thread);
        lw_move(cursor);
    } else {
        while (cursor != inside)
            cursor = lw_range_leave(cursor);
        lw_scope_finish(range->node, now);
    }
}
