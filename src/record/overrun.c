#include "record/overrun.h"

#include "format/concurrent.h"
#include "record/tally.h"

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* When the scope's call that was open at `start` ended, or UINT64_MAX if it has not. A node knows
 * only its latest call, so for an earlier one this is the latest that it can have been. */
static uint64_t end_of_scope(const struct lw_node *scope, uint64_t start)
{
    const struct lw_tally *tally = &scope->tally;
    uint64_t latest = LW_LOAD(scope->start);
    if (latest & LW_START_MOVED)
        return UINT64_MAX;
    if (latest > start)
        return least(latest, start + tally->max);
    return (tally->sequence | tally->untimed) & 1 ? UINT64_MAX : latest + tally->last;
}

static uint64_t ticks_since_scope(const struct lw_node *scope, uint64_t start, uint64_t now)
{
    return now - least(end_of_scope(scope, start), now);
}

static uint64_t ticks_in(int64_t ns)
{
    return ns > 0 ? lw_clock_ticks_in((double)ns) : 0;
}

/* An outer scope gets no more than an inner one: a call between them adds its own overrun. */
void lw_overrun_add(struct lw_node *node, uint64_t start, uint64_t length, const int64_t *since_ns,
                    size_t count)
{
    uint64_t late = length;
    for (size_t calls = 0; (node = lw_node_parent(node))->token;) {
        if (lw_node_is_concurrent(node))
            late = calls < count ? least(late, ticks_in(since_ns[calls++])) : 0;
        else
            late = least(late, ticks_since_scope(node, start, start + length));
        struct lw_node *sum =
            late ? lw_node_find_or_create(node, lw_key(0, LW_NODE_OVERRUN), "") : NULL;
        if (!sum)
            return;
        lw_tally_add(lw_local.thread, sum, late);
    }
}
