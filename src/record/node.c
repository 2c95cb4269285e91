#include "record/node.h"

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
    root->valid = LW_TOKEN_SLOW;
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
    node->token = lw_token(lw_token_depth(parent->token) + 1, node->kind);
    node->valid = lw_node_validity(node);
    /* Until there is a real guess, guess the root, which no key matches. */
    node->inside.next = lw_node_distance(&node->inside, root);
    node->after.next = lw_node_distance(&node->after, root);
    node->after.open = lw_node_distance(&node->after, parent);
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

static struct lw_node *prepare_named(struct lw_thread *thread, struct lw_node *parent, uint64_t key,
                                     const char *name)
{
    name = lw_name_or_null(name);
    size_t length = lw_name_kept_length(name);
    struct lw_node *node = prepare(thread, parent, key, name, length);
    if (!node)
        return NULL;
    node->name_cut = name[length] != '\0';
    if (node->name_cut)
        lw_store_count(LW_INCIDENT_LONG_NAME);
    node->first_call = lw_ticks();
    /* Threads are often named just after they start. */
    lw_thread_note_name(thread);
    return node;
}

struct lw_node *lw_node_create(struct lw_thread *thread, struct lw_node *parent, uint64_t key,
                               const char *name)
{
    struct lw_node *node = prepare_named(thread, parent, key, name);
    return node ? publish(thread, node) : NULL;
}

struct lw_node *lw_node_create_lap(struct lw_node *parent, uint64_t key, const char *name,
                                   uint32_t number, bool later_laps)
{
    struct lw_node *node = prepare_named(lw_local.thread, parent, key, name);
    if (!node)
        return NULL;
    node->lap = number;
    node->later_laps = later_laps;
    return publish(lw_local.thread, node);
}

struct lw_node *lw_node_copy(struct lw_thread *thread, struct lw_node *parent,
                             const struct lw_node *model)
{
    struct lw_node *node = prepare(thread, parent, model->key, model->name, model->name_length);
    if (!node)
        return NULL;
    node->name_cut = model->name_cut;
    node->first_call = model->first_call;
    node->lap = model->lap;
    node->later_laps = model->later_laps;
    node->removed = model->removed;
    node->valid = model->valid;
    return publish(thread, node);
}
