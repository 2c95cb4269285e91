#include "record/token.h"

#include "record/node.h"
#include "record/token_index.h"

#define SERIALS (1ULL << (32 - LW_TOKEN_SERIAL_SHIFT))

/* A forked child counts on from its parent. */
static uint64_t drawn, drawn_by_parent;

uint32_t lw_token_draw(enum lw_node_kind kind)
{
    if (kind == LW_NODE_PAIR || kind == LW_NODE_RANGE)
        return kind;
    uint64_t serial = __atomic_fetch_add(&drawn, 1, __ATOMIC_RELAXED);
    return (uint32_t)serial << LW_TOKEN_SERIAL_SHIFT | LW_NODE_BLOCK;
}

bool lw_token_is_inherited(uint32_t token)
{
    uint64_t since_fork = ((token >> LW_TOKEN_SERIAL_SHIFT) - drawn_by_parent) % SERIALS;
    return since_fork >= LW_LOAD(drawn) - drawn_by_parent;
}

void lw_tokens_forget(void)
{
    drawn_by_parent = LW_LOAD(drawn);
}

static struct lw_node *ring_next(const struct lw_node *node)
{
    return lw_at(lw_node_tail(node)->ring_next);
}

static void link_ring(struct lw_node *node, struct lw_node *next)
{
    lw_node_tail(node)->ring_next = lw_ref_of(next);
    lw_node_tail(next)->ring_before = lw_ref_of(node);
}

/* A reset may zero `valid` at any moment, and must not be undone. */
static void give_to_ring(struct lw_node *first, uint32_t token)
{
    struct lw_node *node = first;
    do {
        uint32_t valid = lw_node_validity(node);
        LW_STORE(node->token, token);
        __atomic_compare_exchange_n(&node->valid, &valid, lw_node_validity(node), false,
                                    __ATOMIC_RELEASE, __ATOMIC_RELAXED);
        lw_token_index_add(node);
        node = ring_next(node);
    } while (node != first);
}

void lw_token_renew(struct lw_node *node)
{
    give_to_ring(node, lw_token_draw(LW_NODE_BLOCK));
}

void lw_token_share(struct lw_node *node, struct lw_node *sibling)
{
    if (sibling->token == node->token)
        return;
    give_to_ring(sibling, node->token);
    struct lw_node *after_node = ring_next(node);
    link_ring(node, ring_next(sibling));
    link_ring(sibling, after_node);
}

void lw_token_start_ring(struct lw_node *node)
{
    if (node->kind != LW_NODE_RANGE)
        link_ring(node, node);
}

void lw_token_leave_ring(struct lw_node *node)
{
    if (node->kind != LW_NODE_RANGE)
        link_ring(lw_at(lw_node_tail(node)->ring_before), ring_next(node));
}

bool lw_token_ring_has(const struct lw_node *node, const struct lw_node *other)
{
    const struct lw_node *at = node;
    while (at != other && (at = ring_next(at)) != node)
        continue;
    return at == other;
}
