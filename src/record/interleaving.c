#include "record/interleaving.h"

#include "record/key_table.h"

enum {
    MOST_TANGLED_PATHS = 1024,
    MOST_WAITING_NAMES = 16384
};

static struct lw_key_table waiting;

/* A name that varies may never come again, so it stands for its whole family. */
static uint64_t likeness_of(const struct lw_node *node)
{
    uint32_t pattern = lw_node_tail(node)->pattern;
    return pattern ? lw_hash_mix(pattern) | LW_KEY_MARK : node->key;
}

void lw_interleaving_note_wait(const struct lw_node *node)
{
    if (waiting.count == MOST_WAITING_NAMES)
        lw_key_table_clear(&waiting);
    lw_key_table_set_number(&waiting, likeness_of(node), 1);
}

bool lw_interleaving_waits(const struct lw_node *node)
{
    return (node->token & LW_KIND_MASK) == LW_NODE_BLOCK &&
           lw_key_table_number(&waiting, likeness_of(node));
}

static bool has_like_around(struct lw_node *node)
{
    uint64_t likeness = likeness_of(node);
    while (lw_interleaving_waits(node = lw_node_parent(node)))
        if (likeness_of(node) == likeness)
            return true;
    return false;
}

bool lw_interleaving_refuses_path(struct lw_node *parent)
{
    if (lw_local.tangled_paths == MOST_TANGLED_PATHS)
        return true;
    lw_local.tangled_paths += has_like_around(parent);
    return false;
}

void lw_interleaving_forget(void)
{
    waiting = (struct lw_key_table){0};
}
