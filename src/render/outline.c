#include "render/outline.h"

#include <stdlib.h>

/* Limits for a tree that is too large to show whole. The last two keep one wide or deep branch
 * from taking every row. */
enum {
    FEWEST_PATHS = 5,
    MOST_PATHS = 30,
    MOST_SIBLINGS = 10,
    MOST_LEVELS = 16,
};
#define SMALLEST_SHARE 0.002

struct node {
    bool shown;
    uint32_t shown_children;
    size_t hidden; /* Paths below it whose nearest shown ancestor it is. */
    double hidden_ns;
};

/* `nodes` has one more at its end: the parent of the outermost scopes. */
struct tree {
    const struct lapwing_profile *profile;
    const struct lw_costs *costs;
    struct node *nodes;
    size_t shown;
};

static struct node *node_at(const struct tree *tree, uint32_t index)
{
    return &tree->nodes[index == LW_NO_INDEX ? tree->profile->scope_count : index];
}

static struct node *parent_of(const struct tree *tree, size_t index)
{
    return node_at(tree, tree->profile->scopes[index].parent);
}

static void show(struct tree *tree, size_t index)
{
    tree->nodes[index].shown = true;
    parent_of(tree, index)->shown_children++;
    tree->shown++;
}

static bool may_show(const struct tree *tree, size_t index)
{
    const struct node *parent = parent_of(tree, index);
    return !tree->nodes[index].shown && parent->shown && parent->shown_children < MOST_SIBLINGS &&
           tree->profile->scopes[index].depth < MOST_LEVELS;
}

static void show_costliest(struct tree *tree)
{
    const struct lw_cost *paths = tree->costs->paths;
    while (tree->shown < MOST_PATHS) {
        size_t best = SIZE_MAX;
        for (size_t i = 0; i < tree->profile->scope_count; i++) {
            if (may_show(tree, i) && (best == SIZE_MAX || paths[i].total_ns > paths[best].total_ns))
                best = i;
        }
        if (best == SIZE_MAX)
            return;
        bool is_tiny = lw_costs_share(tree->costs, paths[best].total_ns) < SMALLEST_SHARE;
        if (is_tiny && tree->shown >= FEWEST_PATHS)
            return;
        show(tree, best);
    }
}

static void gather_hidden(struct tree *tree)
{
    for (size_t i = tree->profile->scope_count; i-- > 0;) {
        if (tree->nodes[i].shown)
            continue;
        struct node *parent = parent_of(tree, i);
        parent->hidden += 1 + tree->nodes[i].hidden;
        parent->hidden_ns += tree->costs->paths[i].total_ns;
    }
}

/* "1 more" would take the same row as the path itself. */
static void show_lone_paths(struct tree *tree)
{
    for (size_t i = 0; i < tree->profile->scope_count; i++) {
        struct node *parent = parent_of(tree, i);
        if (!tree->nodes[i].shown && parent->shown && parent->hidden == 1) {
            show(tree, i);
            parent->hidden = 0;
        }
    }
}

static void add_folded(struct lw_outline *outline, const struct node *node, uint32_t depth)
{
    if (node->hidden == 0)
        return;
    outline->rows[outline->row_count++] = (struct lw_outline_row){
        .scope = LW_NO_INDEX, .depth = depth, .folded = node->hidden, .folded_ns = node->hidden_ns};
    outline->folded += node->hidden;
}

/* Ends each branch from `scope` up to `ancestor`, which stays open. */
static void close_branches(const struct tree *tree, uint32_t scope, uint32_t ancestor,
                           struct lw_outline *outline)
{
    const struct lw_scope *scopes = tree->profile->scopes;
    for (; scope != ancestor && scope != LW_NO_INDEX; scope = scopes[scope].parent)
        add_folded(outline, &tree->nodes[scope], scopes[scope].depth + 1);
}

static void list_rows(const struct tree *tree, struct lw_outline *outline)
{
    uint32_t previous = LW_NO_INDEX;
    for (uint32_t i = 0; i < tree->profile->scope_count; i++) {
        if (!tree->nodes[i].shown)
            continue;
        const struct lw_scope *scope = &tree->profile->scopes[i];
        close_branches(tree, previous, scope->parent, outline);
        outline->rows[outline->row_count++] =
            (struct lw_outline_row){.scope = i, .depth = scope->depth};
        previous = i;
    }
    close_branches(tree, previous, LW_NO_INDEX, outline);
    add_folded(outline, node_at(tree, LW_NO_INDEX), 0);
}

static void link_siblings(struct lw_outline *outline)
{
    _Static_assert(LW_OUTLINE_MOST_PATHS < 64, "a depth is a bit of `continues`");
    uint64_t later = 0;
    for (size_t i = outline->row_count; i-- > 0;) {
        struct lw_outline_row *row = &outline->rows[i];
        uint64_t own = UINT64_C(1) << row->depth;
        row->continues = later & (own | (own - 1));
        later = row->continues | own;
        if (row->depth > outline->deepest)
            outline->deepest = row->depth;
    }
}

bool lw_outline_choose(const struct lapwing_profile *profile, const struct lw_costs *costs,
                       struct lw_outline *outline)
{
    struct tree tree = {profile, costs, calloc(profile->scope_count + 1, sizeof *tree.nodes), 0};
    if (!tree.nodes)
        return false;
    node_at(&tree, LW_NO_INDEX)->shown = true;
    if (profile->scope_count <= LW_OUTLINE_MOST_PATHS) {
        for (size_t i = 0; i < profile->scope_count; i++)
            show(&tree, i);
    } else {
        show_costliest(&tree);
        gather_hidden(&tree);
        show_lone_paths(&tree);
    }
    *outline = (struct lw_outline){0};
    list_rows(&tree, outline);
    link_siblings(outline);
    free(tree.nodes);
    return true;
}
