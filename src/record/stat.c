/* Adding to stats. A stat is a node in each thread that uses it, under the root or its set. */
#include "record/stat.h"

#include "record/prune.h"
#include "record/shared_file.h"
#include "record/tally.h"
#include "record/thread.h"
#include "record/timeline.h"

#include <lapwing/timer.h>

#include <math.h>

/* An empty slot leads to the header, which needs no test of its own: no key equals those bits. */
static_assert(offsetof(struct lw_node, key) == offsetof(struct lw_header, required_features) &&
                  !(LW_KNOWN_REQUIRED_FEATURES & LW_KEY_MARK),
              "the header passes for no node");

static LW_INLINE bool find_recent(struct lw_link *cursor, const lapwing_stat *stat,
                                  enum lw_node_kind kind, struct lw_node **node)
{
    const lw_ref *recent = lw_local.recent_stats;
    if (LW_UNLIKELY(cursor == LW_BUSY || !recent))
        return false;
    *node = lw_at(recent[stat->slot]);
    return !LW_UNLIKELY(LW_LOAD((*node)->key) != stat->key + kind || !LW_LOAD((*node)->valid));
}

static void remember(const lapwing_stat *stat, const struct lw_node *node)
{
    if (!lw_local.recent_stats)
        lw_local.recent_stats =
            lw_thread_allocate(lw_local.thread, LW_RECENT_STATS * sizeof(lw_ref));
    if (lw_local.recent_stats)
        lw_local.recent_stats[stat->slot] = lw_ref_of(node);
}

static struct lw_node *find_node(struct lw_node *root, const lapwing_stat *stat,
                                 enum lw_node_kind kind)
{
    struct lw_node *set = stat->set_key ? lw_node_find(lw_local.thread, root, stat->set_key) : root;
    return set ? lw_node_find(lw_local.thread, set, stat->key + kind) : NULL;
}

static struct lw_node *create_node(struct lw_node *root, const lapwing_stat *stat,
                                   enum lw_node_kind kind)
{
    struct lw_node *set =
        stat->set_key ? lw_node_find_or_create(root, stat->set_key, stat->set) : root;
    return set ? lw_node_create(lw_local.thread, set, stat->key + kind, stat->name) : NULL;
}

struct lw_node *lw_stat_node(struct lw_link *cursor, const lapwing_stat *stat,
                             enum lw_node_kind kind)
{
    struct lw_node *node;
    if (find_recent(cursor, stat, kind, &node))
        return node;
    struct lw_node *root = lw_thread_root_or_count(cursor);
    if (!root)
        return NULL;
    node = find_node(root, stat, kind);
    if (!node) {
        lw_prune_if_due(cursor);
        node = create_node(root, stat, kind);
    }
    if (!node) {
        lw_store_count(LW_INCIDENT_NO_ROOM);
        return NULL;
    }
    lw_tally_revive(node);
    remember(stat, node);
    return node;
}

lapwing_stat *lapwing_stat_get(const char *set, const char *name)
{
    const char *text = lw_name_or_null(name);
    lapwing_stat *stat = lw_stat_handle(set, text, lw_hash_text(text));
    if (!stat)
        return NULL;
    if (!name)
        lw_store_count(LW_INCIDENT_NULL_NAME);
    /* An empty node makes the name known. */
    struct lw_link *cursor = lw_enter();
    struct lw_node *values;
    if (!find_recent(cursor, stat, LW_NODE_VALUES, &values))
        lw_stat_node(cursor, stat, LW_NODE_DURATIONS);
    lw_move(cursor);
    return stat;
}

/* Takes what lw_enter returned, and leaves the thread busy. */
static struct lw_node *add(struct lw_link *cursor, const lapwing_stat *stat, enum lw_node_kind kind,
                           uint64_t value)
{
    struct lw_node *node = lw_stat_node(cursor, stat, kind);
    if (!node)
        return NULL;
    if (kind == LW_NODE_VALUES ? isfinite(lw_bits_real(value)) : value <= INT64_MAX) {
        lw_tally_add(lw_local.thread, node, value);
        return node;
    }
    lw_store_count(LW_INCIDENT_BAD_VALUE);
    return NULL;
}

static LW_APART void add_and_leave(const lapwing_stat *stat, uint64_t value, struct lw_link *cursor,
                                   enum lw_node_kind kind)
{
    add(cursor, stat, kind, value);
    lw_move(cursor);
}

static LW_APART void add_slowly(const lapwing_stat *stat, uint64_t value, enum lw_node_kind kind)
{
    add_and_leave(stat, value, lw_enter(), kind);
}

LW_HOT void lapwing_stat_add_duration(lapwing_stat *stat, int64_t duration_ns)
{
    uint64_t value = (uint64_t)duration_ns;
    if (LW_UNLIKELY(!stat))
        return;
    if (lw_may_have_forked()) {
        add_slowly(stat, value, LW_NODE_DURATIONS);
        return;
    }
    struct lw_link *cursor = lw_fast_enter();
    struct lw_node *node;
    if (LW_UNLIKELY(!find_recent(cursor, stat, LW_NODE_DURATIONS, &node) ||
                    !lw_tally_try_add(&node->tally, value)))
        add_and_leave(stat, value, cursor, LW_NODE_DURATIONS);
    else
        lw_move(cursor);
}

LW_HOT void lapwing_stat_add_value(lapwing_stat *stat, double value)
{
    if (LW_UNLIKELY(!stat))
        return;
    if (lw_may_have_forked()) {
        add_slowly(stat, lw_real_bits(value), LW_NODE_VALUES);
        return;
    }
    struct lw_link *cursor = lw_fast_enter();
    struct lw_node *node;
    if (LW_UNLIKELY(!find_recent(cursor, stat, LW_NODE_VALUES, &node) ||
                    !lw_tally_try_add_real(&node->tally, value)))
        add_and_leave(stat, lw_real_bits(value), cursor, LW_NODE_VALUES);
    else
        lw_move(cursor);
}

static void add_interval(const lapwing_stat *stat, int64_t start_ns, int64_t end_ns, bool is_span)
{
    uint64_t duration = end_ns < start_ns ? UINT64_MAX : (uint64_t)end_ns - (uint64_t)start_ns;
    struct lw_link *cursor = lw_enter();
    struct lw_node *node = add(cursor, stat, LW_NODE_DURATIONS, duration);
    if (node) {
        /* A span from before a fork was never open in this recording. */
        if (is_span && start_ns >= lw_shared_file_joined_ns())
            lw_stat_add_open_spans(node, UINT64_MAX);
        lw_timeline_add_span(node, start_ns, (int64_t)duration);
    }
    lw_move(cursor);
}

void lapwing_stat_add_interval(lapwing_stat *stat, int64_t start_ns, int64_t end_ns)
{
    if (stat)
        add_interval(stat, start_ns, end_ns, false);
}

lapwing_span lapwing_span_begin(lapwing_stat *stat)
{
    if (!stat)
        return (lapwing_span){0};
    struct lw_link *cursor = lw_enter();
    struct lw_node *node = lw_stat_node(cursor, stat, LW_NODE_DURATIONS);
    if (node)
        lw_stat_add_open_spans(node, 1);
    lw_move(cursor);
    return (lapwing_span){node ? stat : NULL, lw_os_monotonic_ns()};
}

void lapwing_span_end(lapwing_span *span)
{
    if (!span || !span->stat_)
        return;
    add_interval(span->stat_, span->start_ns_, lw_os_monotonic_ns(), true);
    span->stat_ = NULL;
}

void lw_stat_count_slow(const lapwing_stat *stat)
{
    struct lw_link *cursor = lw_enter();
    struct lw_node *node = lw_stat_node(cursor, stat, LW_NODE_DURATIONS);
    if (node)
        LW_ADD(node->tally.slow, 1);
    lw_move(cursor);
}
