#include "record/node.h"

#include "record/name_budget.h"
#include "record/settings.h"
#include "record/tally.h"
#include "record/thread.h"
#include "record/token_index.h"

/* So that a deep recursion costs no more for each level than a shallow one. */
enum {
    FARTHEST_FAMILY = 64
};

static struct lw_name_budget names;
static size_t names_given_back; /* Under the store lock. */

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

bool lw_node_plant_root(struct lw_thread *thread)
{
    struct lw_node *root = lw_thread_allocate(thread, lw_node_bytes(0));
    if (!root)
        return false;
    root->key = LW_KEY_NONE;
    root->valid = LW_TOKEN_SLOW;
    thread->root = thread->newest_node = lw_ref_of(root);
    thread->node_count = 1;
    return lw_node_table_reserve(thread);
}

static struct lw_node *prepare(struct lw_thread *thread, struct lw_node *parent, uint64_t key,
                               const char *name, size_t length)
{
    struct lw_node *node =
        lw_node_table_reserve(thread) ? lw_thread_allocate(thread, lw_node_bytes(length)) : NULL;
    if (!node)
        return NULL;
    struct lw_node *root = lw_at(thread->root);
    node->key = key;
    node->kind = key & LW_KIND_MASK;
    node->token = lw_token_draw(node->kind);
    node->valid = lw_node_validity(node);
    node->tally.min = LW_EMPTY_MIN;
    /* Until there is a real guess, guess the root, which no key matches. */
    node->inside.next = lw_node_distance(&node->inside, root);
    node->after.next = lw_node_distance(&node->after, root);
    node->after.open = lw_node_distance(&node->after, parent);
    node->index = thread->node_count++;
    node->parent_index = parent->index;
    node->name_length = (uint16_t)length;
    memcpy(node->name, name, length);
    *lw_node_tail(node) = (struct lw_node_tail){
        .path = lw_name_path(lw_node_tail(parent)->path, key), .depth = lw_node_depth(parent) + 1};
    lw_token_start_ring(node);
    return node;
}

static struct lw_node *publish(struct lw_thread *thread, struct lw_node *node)
{
    lw_node_table_add(thread, node);
    struct lw_node *newest = lw_at(thread->newest_node);
    thread->newest_node = lw_ref_of(node);
    LW_PUBLISH(newest->next, thread->newest_node);
    lw_token_index_add(node);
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

static void locate(struct lw_name_place *place, struct lw_node *parent)
{
    place->parent = lw_node_tail(parent)->path;
    place->family_count = 0;
    for (int level = 0; level < FARTHEST_FAMILY && parent->token; level++) {
        uint32_t pattern = lw_node_tail(parent)->pattern;
        parent = lw_node_parent(parent);
        if (pattern && place->family_count < LW_MOST_FAMILIES_AROUND)
            place->families[place->family_count++] =
                lw_name_family(lw_node_tail(parent)->path, pattern);
    }
}

static struct lw_node *prepare_fixed(struct lw_thread *thread, struct lw_node *parent, uint64_t key,
                                     const char *name)
{
    struct lw_node *node = prepare_named(thread, parent, key, name);
    if (node) {
        struct lw_name_place place;
        locate(&place, parent);
        lw_name_budget_count(&names, &place, key);
    }
    return node;
}

struct lw_node *lw_node_create(struct lw_thread *thread, struct lw_node *parent, uint64_t key,
                               const char *name)
{
    struct lw_node *node = prepare_fixed(thread, parent, key, name);
    return node ? publish(thread, node) : NULL;
}

/* Null with the merged row's name in `merged->text`, or with that empty if there is no room. */
static struct lw_node *prepare_varying(struct lw_node *parent, uint64_t key, const char *name,
                                       struct lw_name_patterns *merged)
{
    struct lw_name_place place;
    locate(&place, parent);
    uint32_t pattern = lw_name_budget_admit(&names, &place, key, lw_name_or_null(name), merged);
    if (!pattern)
        return NULL;
    merged->text[0] = '\0';
    struct lw_node *node = prepare_named(lw_local.thread, parent, key, name);
    if (node)
        lw_node_tail(node)->pattern = pattern;
    return node;
}

static struct lw_node *merged_row(struct lw_node *parent, const char *name, enum lw_node_kind kind)
{
    return *name ? lw_node_find_or_create(parent, lw_key(lw_hash_text(name), kind), name) : NULL;
}

struct lw_node *lw_node_create_or_merge(struct lw_node *parent, uint64_t key, const char *name)
{
    struct lw_name_patterns merged;
    struct lw_node *node = prepare_varying(parent, key, name, &merged);
    return node ? publish(lw_local.thread, node)
                : merged_row(parent, merged.text, key & LW_KIND_MASK);
}

/* The budget cannot forget one name. It starts afresh once half of its names have been emptied. */
void lw_nodes_give_names_back(size_t count, bool was_everything)
{
    lw_store_lock();
    names_given_back += count;
    bool is_worthwhile = 4 * names.table.count >= lw_settings.max_names;
    if (was_everything || (is_worthwhile && 2 * names_given_back >= names.admitted)) {
        lw_name_budget_clear(&names);
        names_given_back = 0;
    }
    lw_store_unlock();
}

void lw_nodes_forget(void)
{
    names = (struct lw_name_budget){0};
    names_given_back = 0;
    lw_tokens_forget();
}

struct lw_node *lw_node_create_lap(struct lw_node *parent, uint64_t key, const char *name,
                                   bool varies, uint32_t number, bool later_laps)
{
    struct lw_name_patterns merged = {0};
    struct lw_node *node = varies ? prepare_varying(parent, key, name, &merged)
                                  : prepare_fixed(lw_local.thread, parent, key, name);
    if (!node)
        return merged_row(parent, merged.text, LW_NODE_BLOCK);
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
    node->lap = LW_LOAD(model->lap);
    node->later_laps = model->later_laps;
    node->removed = model->removed;
    node->valid = LW_LOAD(model->valid) ? node->valid : 0;
    lw_node_tail(node)->pattern = LW_LOAD(model->token) ? lw_node_tail(model)->pattern : 0;
    return publish(thread, node);
}
