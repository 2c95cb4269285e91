#include "record/node.h"

#include "format/name.h"
#include "record/clock.h"
#include "record/thread.h"

/* Sizes double from here in a way that fills an extent, less its head. */
enum {
    FIRST_TABLE_SIZE = 64 - sizeof(struct lw_extent) / sizeof(lw_ref)
};

uint64_t lw_site_key(lapwing_site_ *site, const char *name, enum lw_node_kind kind)
{
    uint64_t cached = site ? LW_LOAD(site->key) : LAPWING_SITE_VARIES_;
    if (cached & LW_KEY_MARK)
        return lw_key(cached, kind);
    if (!name)
        lw_store_count(LW_INCIDENT_NULL_NAME);
    uint64_t key = lw_key(lw_hash_text(lw_name_or_null(name)), kind);
    if (cached != LAPWING_SITE_VARIES_)
        LW_STORE(site->key, key);
    return key;
}

static void add_to_table(struct lw_thread *thread, struct lw_node *node)
{
    lw_ref *chain = lw_node_chain(thread, lw_node_parent(node), node->key);
    node->same_hash = *chain;
    *chain = lw_ref_of(node);
}

/* Without room the old table stays, and its chains grow longer. */
static bool resize_table(struct lw_thread *thread, uint32_t size)
{
    lw_ref *table = lw_thread_allocate_large(thread, size * sizeof *table);
    if (!table)
        return false;
    thread->table = lw_ref_of(table);
    thread->table_size = size;
    const struct lw_node *root = lw_at(thread->root);
    for (lw_ref ref = root->next; ref; ref = ((struct lw_node *)lw_at(ref))->next)
        add_to_table(thread, lw_at(ref));
    return true;
}

bool lw_node_plant_root(struct lw_thread *thread)
{
    struct lw_node *root = lw_thread_allocate(thread, sizeof *root + 1);
    if (!root)
        return false;
    root->key = LW_KEY_NONE;
    thread->root = thread->newest_node = lw_ref_of(root);
    thread->node_count = 1;
    return resize_table(thread, FIRST_TABLE_SIZE);
}

static struct lw_node *prepare(struct lw_thread *thread, struct lw_node *parent, uint64_t key,
                               const char *name, size_t length)
{
    if (thread->node_count == thread->table_size / 2)
        resize_table(thread, 2 * thread->table_size + sizeof(struct lw_extent) / sizeof(lw_ref));
    struct lw_node *node = lw_thread_allocate(thread, sizeof *node + length + 1);
    if (!node)
        return NULL;
    struct lw_node *root = lw_at(thread->root);
    node->key = key;
    node->kind = key & LW_KIND_MASK;
    node->tag = (lw_tag_depth(parent->tag) + 1) << LW_TAG_DEPTH_SHIFT | node->kind |
                (lw_clock_source == LW_CLOCK_MONOTONIC ? LW_TAG_SLOW : 0);
    /* Until there is a real guess, guess the root, which no key matches. */
    node->guess = lw_node_distance(node, root);
    node->follower = lw_node_distance(parent, root);
    node->to_parent = lw_node_distance(node, parent);
    node->index = thread->node_count++;
    node->parent_index = parent->index;
    node->name_length = (uint16_t)length;
    memcpy(node->name, name, length);
    return node;
}

static struct lw_node *publish(struct lw_thread *thread, struct lw_node *node)
{
    add_to_table(thread, node);
    struct lw_node *newest = lw_at(thread->newest_node);
    thread->newest_node = lw_ref_of(node);
    LW_PUBLISH(newest->next, thread->newest_node);
    return node;
}

struct lw_node *lw_node_create(struct lw_thread *thread, struct lw_node *parent, uint64_t key,
                               const char *name)
{
    name = lw_name_or_null(name);
    size_t length = strnlen(name, LW_NAME_LIMIT + 1);
    bool cut = length > LW_NAME_LIMIT;
    struct lw_node *node =
        prepare(thread, parent, key, name, cut ? lw_name_cut_length(name) : length);
    if (!node)
        return NULL;
    if (cut)
        lw_store_count(LW_INCIDENT_LONG_NAME);
    node->name_cut = cut;
    node->first_call = lw_ticks();
    /* Threads are often named just after they start. */
    lw_thread_note_name(thread);
    return publish(thread, node);
}

struct lw_node *lw_node_copy(struct lw_thread *thread, struct lw_node *parent,
                             const struct lw_node *model)
{
    struct lw_node *node = prepare(thread, parent, model->key, model->name, model->name_length);
    if (!node)
        return NULL;
    node->name_cut = model->name_cut;
    node->first_call = model->first_call;
    return publish(thread, node);
}
