/* Resets. Only a node's owner writes to its tally, so a reset marks the node as not valid, readers
 * take it as empty, and the owner empties it when it next has something to add. */
#include "format/tally.h"
#include "os/os.h"
#include "record/barrier.h"
#include "record/gpu_log.h"
#include "record/phase_log.h"
#include "record/prune.h"
#include "record/recorder.h"
#include "record/series.h"
#include "record/stat.h"

#include <lapwing/stat.h>
#include <lapwing/timeline.h>

struct choice {
    bool everything, remove;
    const char *name; /* Null for all of a set. */
    uint64_t set_key, key;
};

enum {
    MOST_BALANCED = 64
};

/* What a reset has met so far. */
struct progress {
    bool found;
    size_t varying_names;
    struct lw_node *balances[MOST_BALANCED];
    size_t balance_count;
};

/* A lap's key also holds its number. */
static bool has_name(const struct lw_node *node, const struct choice *choice)
{
    if (node->kind != LW_NODE_LAP)
        return node->key == choice->key + node->kind;
    return strncmp(node->name, choice->name, node->name_length) == 0 &&
           (choice->name[node->name_length] != '\0') == node->name_cut;
}

static bool is_chosen(struct lw_node *node, const struct choice *choice)
{
    if (node->kind == LW_NODE_SET)
        return false;
    if (choice->everything)
        return true;
    if (node->kind == LW_NODE_COUNTER || node->kind == LW_NODE_TIMER)
        return false;
    const struct lw_node *parent = lw_node_parent(node);
    return (parent->kind == LW_NODE_SET ? parent->key : 0) == choice->set_key &&
           (!choice->name || has_name(node, choice));
}

static bool is_open(const struct lw_node *node)
{
    return (LW_LOAD(node->tally.sequence) | LW_LOAD(node->tally.untimed)) & 1;
}

/* Returns whether its name was known. */
static bool reset_node(struct lw_node *node, const struct choice *choice)
{
    bool valid = LW_LOAD(node->valid);
    bool known = valid || !node->removed;
    LW_STORE(node->removed, choice->remove || !known);
    LW_STORE(node->self_blurred, node->self_blurred && is_open(node));
    LW_STORE(node->reset_alone, choice->name != NULL);
    LW_PUBLISH(node->valid, 0);
    uint64_t start = LW_LOAD(node->start);
    if (start & LW_START_MOVED)
        __atomic_compare_exchange_n(&node->start, &start, start | LW_START_RESET, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    struct lw_node *parent = lw_node_parent(node);
    if (valid && lw_kind_is_scope(parent->kind) && (LW_LOAD(parent->valid) || is_open(parent)))
        LW_STORE(parent->self_blurred, 1);
    return known;
}

/* Spans that began on one thread and ended on another leave counts that cancel out, but would keep
 * both nodes for good. So the counts of a stat are gathered in one node. */
static void balance_spans(struct lw_node *node, struct progress *progress)
{
    for (size_t i = 0; i < progress->balance_count; i++) {
        if (progress->balances[i]->key == node->key) {
            lw_stat_add_open_spans(progress->balances[i],
                                   __atomic_exchange_n(&node->tally.unended, 0, __ATOMIC_RELAXED));
            return;
        }
    }
    if (progress->balance_count < MOST_BALANCED) {
        lw_node_pin(node, 1);
        progress->balances[progress->balance_count++] = node;
    }
}

static struct lw_empty_nodes reset_tree(const struct lw_thread *thread, const struct choice *choice,
                                        struct progress *progress)
{
    struct lw_empty_nodes empty = {0};
    struct lw_node *node = lw_at(thread->root);
    for (lw_ref next; (next = LW_ACQUIRE(node->next));) {
        node = lw_at(next);
        if (is_chosen(node, choice)) {
            progress->varying_names += LW_LOAD(node->valid) && lw_node_tail(node)->pattern;
            progress->found |= reset_node(node, choice);
            if (lw_kind_is_stat(node->kind) && LW_LOAD(node->tally.unended))
                balance_spans(node, progress);
        }
        lw_prune_count(&empty, node);
    }
    return empty;
}

static bool reset_trees(const struct choice *choice, struct lw_link *cursor)
{
    struct progress progress = {0};
    for (lw_ref ref = LW_ACQUIRE(lw_header->threads); ref;) {
        struct lw_thread *thread = lw_at(ref);
        if (LW_ACQUIRE(thread->state) != LW_THREAD_FREE)
            lw_prune_after_reset(thread, reset_tree(thread, choice, &progress), choice->everything,
                                 cursor);
        ref = thread->next;
    }
    for (size_t i = 0; i < progress.balance_count; i++)
        lw_node_pin(progress.balances[i], -1);
    if (progress.varying_names || choice->everything)
        lw_nodes_give_names_back(progress.varying_names, choice->everything);
    return progress.found;
}

static int reset(const struct choice *choice)
{
    if (!lw_recorder_start())
        return 0;
    lw_recorder_lock_trees();
    lw_store_advance_epoch();
    LW_STORE(lw_header->reset_wall_ns, lw_os_wall_ns());
    struct lw_link *cursor = lw_enter();
    bool found = reset_trees(choice, cursor) || (!choice->name && !choice->set_key);
    lw_move(cursor);
    if (choice->everything) {
        lw_phase_log_reset();
        lw_series_reset();
        lw_gpu_log_reset();
        lw_barriers_reset_all();
    } else {
        found |= lw_barriers_reset(choice->set_key, choice->key, choice->remove);
    }
    lw_store_advance_epoch();
    lw_recorder_unlock_trees();
    return found ? 0 : LAPWING_ERROR_NOT_FOUND;
}

static int reset_named(const char *set, const char *name, bool remove)
{
    struct choice choice = {.remove = remove, .name = name, .set_key = lw_set_key(set)};
    if (name)
        choice.key = lw_stat_key(choice.set_key, lw_hash_text(name));
    return reset(&choice);
}

int lapwing_stat_reset(const char *set, const char *name)
{
    return reset_named(set, name, false);
}

int lapwing_stat_remove(const char *set, const char *name)
{
    return reset_named(set, name, true);
}

void lapwing_reset(void)
{
    reset(&(struct choice){.everything = true});
    lapwing_timeline_clear();
}
