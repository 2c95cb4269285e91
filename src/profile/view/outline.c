#include "profile/view/outline.h"

#include <stdlib.h>

/* Limits for a tree that is too large to show whole. The last two keep one wide or deep branch
 * from taking every row. */
enum {
    LARGEST_WHOLE_TREE = 48,
    FEWEST_PATHS = 5,
    MOST_PATHS = 30,
    MOST_PATHS_BESIDE_DEVICES = 18, /* Their tables take half of the summary. */
    LARGEST_WHOLE_TREE_BESIDE_TREE = 16,
    MOST_PATHS_BESIDE_TREE = 10,
    MOST_SIBLINGS = 10,
    MOST_LEVELS = 16,
};
#define SMALLEST_SHARE 0.002

struct node {
    bool passes; /* The filters, and so do its ancestors. */
    bool shown;
    uint32_t shown_children;
    uint32_t next_child; /* A place in the ranking of the shown paths. */
    size_t hidden;       /* Paths below it whose nearest shown ancestor it is. */
    double hidden_ns, hidden_device_ns;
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
    return tree->nodes[index].passes && !tree->nodes[index].shown && parent->shown &&
           parent->shown_children < MOST_SIBLINGS &&
           tree->profile->scopes[index].depth < MOST_LEVELS;
}

static double weight_of(const struct tree *tree, size_t index)
{
    return lw_cost_weight(tree->costs, &tree->costs->paths[index], LW_BY_TOTAL);
}

/* Operators launch from the ends of long chains of wrappers, which would take the few rows there
 * are from a step's other parts. */
static double claim_of(const struct tree *tree, size_t index)
{
    if (!tree->profile->work_count)
        return tree->costs->paths[index].total_ns;
    const struct lw_scope *scope = &tree->profile->scopes[index];
    double weight = weight_of(tree, index), level = scope->depth + 1;
    bool repeats_parent = scope->depth > 0 && weight > 0.9 * weight_of(tree, scope->parent);
    return weight / (level * level) / (repeats_parent ? 3 : 1);
}

static void show_costliest(struct tree *tree, size_t most)
{
    while (tree->shown < most) {
        size_t best = SIZE_MAX;
        for (size_t i = 0; i < tree->profile->scope_count; i++) {
            if (may_show(tree, i) &&
                (tree->shown < FEWEST_PATHS || weight_of(tree, i) >= SMALLEST_SHARE) &&
                (best == SIZE_MAX || claim_of(tree, i) > claim_of(tree, best)))
                best = i;
        }
        if (best == SIZE_MAX)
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
        parent->hidden_device_ns += tree->profile->scopes[i].device_ns;
    }
}

/* "1 more" would take the same row as the path itself. */
static void show_lone_paths(struct tree *tree)
{
    for (size_t i = 0; i < tree->profile->scope_count; i++) {
        struct node *parent = parent_of(tree, i);
        if (tree->nodes[i].passes && !tree->nodes[i].shown && parent->shown &&
            parent->hidden == 1) {
            show(tree, i);
            parent->hidden = 0;
        }
    }
}

/* Returns how many paths pass. */
static size_t apply_filters(struct tree *tree, const lapwing_report_options *asked)
{
    size_t count = 0;
    for (size_t i = 0; i < tree->profile->scope_count; i++) {
        const struct lw_cost *cost = &tree->costs->paths[i];
        tree->nodes[i].passes = parent_of(tree, i)->passes &&
                                (!asked->depth || cost->scope->depth < (uint32_t)asked->depth) &&
                                weight_of(tree, i) >= asked->min_share;
        count += tree->nodes[i].passes;
    }
    return count;
}

/* Puts each parent's shown children together, in order. */
static void rank_shown(struct tree *tree, lapwing_order order, struct lw_ranked *ranking)
{
    size_t count = 0;
    for (uint32_t i = 0; i < tree->profile->scope_count; i++) {
        const struct lw_cost *cost = &tree->costs->paths[i];
        if (tree->nodes[i].shown)
            ranking[count++] = (struct lw_ranked){cost->scope->parent, i, lw_cost_key(cost, order)};
    }
    lw_ranked_sort(ranking, count);
    while (count-- > 0)
        node_at(tree, ranking[count].owner)->next_child = (uint32_t)count;
}

static void list_rows(struct tree *tree, const struct lw_ranked *ranking,
                      struct lw_outline *outline)
{
    for (uint32_t parent = LW_NO_INDEX, depth = 0, place = 0;;) {
        struct node *node = node_at(tree, parent);
        struct lw_outline_row row = {.scope = LW_NO_INDEX, .parent = parent, .depth = depth};
        if (node->shown_children > 0) {
            node->shown_children--;
            parent = row.scope = ranking[node->next_child++].index;
            outline->rows[outline->row_count++] = row;
            outline->places[parent] = place++;
            depth++;
            continue;
        }
        row.folded = node->hidden;
        row.folded_ns = node->hidden_ns;
        row.folded_device_ns = node->hidden_device_ns;
        outline->folded += node->hidden;
        if (node->hidden > 0)
            outline->rows[outline->row_count++] = row;
        if (depth-- == 0)
            return;
        parent = tree->profile->scopes[parent].parent;
    }
}

/* Depths from 63 share the last bit, far below any guide that is drawn. */
static void link_siblings(struct lw_outline *outline)
{
    uint64_t later = 0;
    for (size_t i = outline->row_count; i-- > 0;) {
        struct lw_outline_row *row = &outline->rows[i];
        uint64_t own = UINT64_C(1) << (row->depth < 63 ? row->depth : 63);
        row->continues = later & (own | (own - 1));
        later = row->continues | own;
        if (row->depth > outline->deepest)
            outline->deepest = row->depth;
    }
}

/* Returns how many paths the filters hid. */
static size_t choose_shown(struct tree *tree, const lapwing_report_options *asked,
                           enum lw_room room)
{
    *node_at(tree, LW_NO_INDEX) = (struct node){.passes = true, .shown = true};
    size_t passing = apply_filters(tree, asked);
    bool has_devices = tree->profile->work_count;
    if (room == LW_ROOM_BESIDE_TREE && passing > LARGEST_WHOLE_TREE_BESIDE_TREE) {
        show_costliest(tree, MOST_PATHS_BESIDE_TREE);
    } else if (room == LW_ROOM_OF_SUMMARY &&
               passing > (has_devices ? MOST_PATHS : LARGEST_WHOLE_TREE)) {
        show_costliest(tree, has_devices ? MOST_PATHS_BESIDE_DEVICES : MOST_PATHS);
    } else {
        for (size_t i = 0; i < tree->profile->scope_count; i++) {
            if (tree->nodes[i].passes)
                show(tree, i);
        }
    }
    gather_hidden(tree);
    show_lone_paths(tree);
    return tree->profile->scope_count - passing;
}

bool lw_outline_choose(const struct lapwing_profile *profile, const struct lw_costs *costs,
                       const lapwing_report_options *asked, enum lw_room shown,
                       struct lw_outline *outline)
{
    size_t room = profile->scope_count + 1; /* A folded row stands for at least one path. */
    struct tree tree = {profile, costs, calloc(room, sizeof *tree.nodes), 0};
    struct lw_ranked *ranking = calloc(room, sizeof *ranking);
    *outline = (struct lw_outline){.rows = calloc(room, sizeof *outline->rows),
                                   .places = calloc(room, sizeof *outline->places)};
    bool allocated = tree.nodes && ranking && outline->rows && outline->places;
    if (allocated) {
        for (size_t i = 0; i < room; i++)
            outline->places[i] = LW_NO_INDEX;
        outline->filtered = choose_shown(&tree, asked, shown);
        rank_shown(&tree, asked->order, ranking);
        list_rows(&tree, ranking, outline);
        link_siblings(outline);
    }
    free(tree.nodes);
    free(ranking);
    return allocated;
}

void lw_outline_free(struct lw_outline *outline)
{
    free(outline->rows);
    free(outline->places);
}
