/* LAPWING_COUNTER. A counter is a child of each thread's root, wherever it is set. */
#include "record/name.h"
#include "record/prune.h"
#include "record/tally.h"
#include "record/thread.h"
#include "record/timeline.h"

#include <math.h>

static void set_counter(struct lw_link *cursor, uint64_t key, const char *name, double value)
{
    struct lw_node *root = lw_at(lw_local.thread->root);
    struct lw_node *node = lw_node_find(lw_local.thread, root, key);
    if (!node) {
        lw_prune_if_due(cursor);
        node = lw_node_create(lw_local.thread, root, key, name);
    }
    if (!node) {
        lw_store_count(LW_INCIDENT_NO_ROOM);
        return;
    }
    LW_STORE(node->start, lw_ticks());
    lw_tally_add(lw_local.thread, node, lw_real_bits(value));
    lw_timeline_add_counter(node, value);
}

void lapwing_counter_set_(lapwing_site_ *site, const char *name, double value)
{
    struct lw_link *cursor = lw_enter();
    struct lw_node *root = lw_thread_root_or_count(cursor);
    if (root && isfinite(value))
        set_counter(cursor, lw_site_key(site, name, LW_NODE_COUNTER), name, value);
    else if (root)
        lw_store_count(LW_INCIDENT_BAD_VALUE);
    lw_move(cursor);
}

void lapwing_counter_set(const lapwing_name *name, double value)
{
    if (name)
        lapwing_counter_set_(&(lapwing_site_){lw_name_key(name, LW_NODE_COUNTER)},
                             lw_name_text(name), value);
}
