/* LAPWING_COUNTER. A counter is a child of each thread's root, wherever it is set. */
#include "record/clock.h"
#include "record/node.h"
#include "record/tally.h"
#include "record/thread.h"

#include <math.h>

static void set_counter(struct lw_node *root, uint64_t key, const char *name, double value)
{
    struct lw_node *node = lw_node_find(lw_local.thread, root, key);
    if (!node)
        node = lw_node_create(lw_local.thread, root, key, name);
    if (!node) {
        lw_store_count(LW_INCIDENT_NO_ROOM);
        return;
    }
    LW_STORE(node->start, lw_ticks());
    lw_tally_add(lw_local.thread, node, lw_real_bits(value));
}

void lapwing_counter_set_(lapwing_site_ *site, const char *name, double value)
{
    struct lw_node *position = lw_enter();
    struct lw_node *root = position == &lw_busy ? NULL : lw_thread_root();
    if (!root)
        lw_store_count(position == &lw_busy ? LW_INCIDENT_REENTERED : LW_INCIDENT_NO_ROOM);
    else if (!isfinite(value))
        lw_store_count(LW_INCIDENT_BAD_VALUE);
    else
        set_counter(root, lw_site_key(site, name, LW_NODE_COUNTER), name, value);
    lw_leave(position);
}
