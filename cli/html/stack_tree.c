#include "cli/html/stack_tree.h"

#include "base/array.h"
#include "base/hash.h"
#include "base/index.h"
#include "profile/ranked.h"

#include <stdlib.h>

/* About 0.7 MB of nodes, 2.5 MB of rows, 1 MB of sites and 2 MB of names. */
enum {
    MOST_NODES = 60000,
    MOST_ROWS = 80000,
    MOST_INNERMOST_NAMES = 10000,
    MOST_THREADS = 256,
    MOST_NAME_BYTES = 2000000
};

#define SHRINKAGE 0.7

struct growth {
    const struct lapwing_profile *profile;
    struct stack_tree *tree;
    struct lw_index node_index; /* By scope and frame. */
    uint32_t *frame_sites;
    uint32_t *ends; /* The innermost node of each stack, or LW_NO_INDEX. */
    struct lw_ranked *nodes, *names, *threads; /* Weightiest first. */
};

/* The first sites and the first nodes are the scopes. */
static bool add_scopes(const struct lapwing_profile *profile, struct stack_tree *tree)
{
    for (uint32_t i = 0; i < profile->scope_count; i++) {
        struct stack_site *site = LW_PUSH(tree->sites, tree->site_count);
        struct stack_node *node = LW_PUSH(tree->nodes, tree->node_count);
        if (!site || !node)
            return false;
        site->name = (uint32_t)profile->stacks.function_count + i;
        *node = (struct stack_node){.parent = profile->scopes[i].parent, .site = i};
    }
    return true;
}

static bool add_sites(struct growth *growth)
{
    const struct lw_stacks *stacks = &growth->profile->stacks;
    struct stack_tree *tree = growth->tree;
    struct lw_index index = {0};
    size_t done = 0;
    for (; done < stacks->frame_count; done++) {
        const struct lw_frame *frame = &stacks->frames[done];
        const uint64_t key[] = {frame->function, (uintptr_t)frame->file, frame->line,
                                frame->is_inlined, frame->is_guessed};
        uint32_t at =
            lw_index_get_or_put(&index, lw_hash_bytes(key, sizeof key, 0), tree->site_count);
        if (at == LW_NO_INDEX ||
            (at == tree->site_count && !LW_PUSH(tree->sites, tree->site_count)))
            break;
        tree->sites[at] = (struct stack_site){.name = frame->function, .frame = frame};
        growth->frame_sites[done] = at;
    }
    lw_index_free(&index);
    return done == stacks->frame_count;
}

static bool add_stack(struct growth *growth, const struct lw_stack *stack, uint32_t *end)
{
    struct stack_tree *tree = growth->tree;
    uint64_t scope = (uint64_t)stack->scope << 32;
    uint32_t new_frames[LW_DEEPEST_STACK];
    size_t count = 0;
    *end = stack->scope;
    for (uint32_t at = stack->frame; at != LW_NO_INDEX;
         at = growth->profile->stacks.frames[at].caller) {
        uint32_t known = lw_index_get(&growth->node_index, scope | at);
        if (known != LW_NO_INDEX) {
            *end = known;
            break;
        }
        new_frames[count++] = at;
    }
    while (count > 0) {
        uint32_t frame = new_frames[--count];
        uint32_t at = lw_index_get_or_put(&growth->node_index, scope | frame, tree->node_count);
        if (at == LW_NO_INDEX || !LW_PUSH(tree->nodes, tree->node_count))
            return false;
        tree->nodes[at] = (struct stack_node){.parent = *end, .site = growth->frame_sites[frame]};
        *end = at;
    }
    return true;
}

/* Each kind of time has a graph of its own, so a stack weighs its share of that kind. */
static double weight_of(const struct lw_stack *stack, const struct lw_sampling *all)
{
    if (stack->activity == LW_RUNNING)
        return stack->ns / (all->cpu_ns + 1);
    return stack->is_idle ? stack->ns / (all->idle_ns + 1) / 8
                          : stack->ns / (all->blocked_ns - all->idle_ns + 1) / 2;
}

static struct lw_ranked *new_ranking(size_t count)
{
    struct lw_ranked *ranking = calloc(count + 1, sizeof *ranking);
    for (uint32_t i = 0; ranking && i < count; i++)
        ranking[i].index = i;
    return ranking;
}

static bool rank(struct growth *growth)
{
    const struct lw_stacks *stacks = &growth->profile->stacks;
    const struct stack_tree *tree = growth->tree;
    growth->nodes = new_ranking(tree->node_count);
    growth->names = new_ranking(tree->name_count);
    growth->threads = new_ranking(stacks->thread_count);
    if (!growth->nodes || !growth->names || !growth->threads)
        return false;
    for (size_t i = 0; i < stacks->count; i++) {
        double weight = weight_of(&stacks->list[i], &stacks->all);
        uint32_t end = growth->ends[i];
        if (stacks->list[i].thread != LW_NO_INDEX)
            growth->threads[stacks->list[i].thread].key += weight;
        if (end == LW_NO_INDEX)
            continue;
        growth->nodes[end].key += weight;
        growth->names[tree->sites[tree->nodes[end].site].name].key += weight;
    }
    for (size_t i = tree->node_count; i-- > 0;)
        if (tree->nodes[i].parent != LW_NO_INDEX)
            growth->nodes[tree->nodes[i].parent].key += growth->nodes[i].key;
    lw_ranked_sort(growth->nodes, tree->node_count);
    lw_ranked_sort(growth->names, tree->name_count);
    lw_ranked_sort(growth->threads, stacks->thread_count);
    return true;
}

/* How many of a ranking's first items to keep. */
static size_t count_kept(const struct lw_ranked *ranking, size_t count, double most)
{
    size_t kept = 0;
    while (kept < count && (double)kept + 1 <= most && ranking[kept].key > 0)
        kept++;
    return kept;
}

/* A place is 0 for a kept item until it is numbered. */
static void number(uint32_t *place, uint32_t *count)
{
    if (*place != LW_NO_INDEX)
        *place = (*count)++;
}

static void choose_nodes(const struct growth *growth, double room)
{
    struct stack_tree *tree = growth->tree;
    size_t kept = count_kept(growth->nodes, tree->node_count, room * MOST_NODES);
    for (size_t i = 0; i < tree->node_count; i++)
        tree->nodes[growth->nodes[i].index].place = i < kept ? 0 : LW_NO_INDEX;
    for (uint32_t i = 0, count = 0; i < tree->node_count; i++) {
        struct stack_node *node = &tree->nodes[i];
        uint32_t above =
            node->parent == LW_NO_INDEX ? LW_NO_INDEX : tree->nodes[node->parent].shown;
        if (above != node->parent)
            node->place = LW_NO_INDEX;
        number(&node->place, &count);
        node->shown = node->place == LW_NO_INDEX ? above : i;
    }
}

static void choose_names(const struct growth *growth, double room)
{
    struct stack_tree *tree = growth->tree;
    size_t kept = count_kept(growth->names, tree->name_count, room * MOST_INNERMOST_NAMES);
    for (size_t i = 0; i < tree->name_count; i++)
        tree->names[growth->names[i].index] =
            (struct stack_name){.place = i < kept ? 0 : LW_NO_INDEX};
    for (size_t i = 0; i < tree->node_count; i++) {
        const struct stack_node *node = &tree->nodes[i];
        if (node->place != LW_NO_INDEX)
            tree->names[tree->sites[node->site].name].place = 0;
        else if (node->parent != node->shown)
            tree->names[tree->sites[tree->nodes[node->parent].site].name].is_partial = true;
    }
    for (uint32_t i = 0, count = 0; i < tree->name_count; i++)
        number(&tree->names[i].place, &count);
}

/* Those of the kept nodes, and the innermost ones whose names are kept. */
static void choose_sites(const struct growth *growth)
{
    struct stack_tree *tree = growth->tree;
    for (size_t i = 0; i < tree->site_count; i++)
        tree->sites[i].place = LW_NO_INDEX;
    for (size_t i = 0; i < tree->node_count; i++)
        if (tree->nodes[i].place != LW_NO_INDEX)
            tree->sites[tree->nodes[i].site].place = 0;
    for (size_t i = 0; i < growth->profile->stacks.count; i++) {
        if (growth->ends[i] == LW_NO_INDEX)
            continue;
        struct stack_site *site = &tree->sites[tree->nodes[growth->ends[i]].site];
        if (tree->names[site->name].place != LW_NO_INDEX)
            site->place = 0;
    }
    for (uint32_t i = 0, count = 0; i < tree->site_count; i++)
        number(&tree->sites[i].place, &count);
}

static void choose_threads(const struct growth *growth, double room)
{
    uint32_t *places = growth->tree->thread_places;
    size_t all = growth->profile->stacks.thread_count;
    size_t kept = count_kept(growth->threads, all, room * MOST_THREADS);
    for (size_t i = 0; i < all; i++)
        places[growth->threads[i].index] = i < kept ? 0 : LW_NO_INDEX;
    for (uint32_t i = 0, count = 0; i < all; i++)
        number(&places[i], &count);
}

static size_t count_name_bytes(const struct lapwing_profile *profile, const struct stack_tree *tree)
{
    size_t bytes = 0, functions = profile->stacks.function_count;
    for (size_t i = 0; i < tree->name_count; i++)
        if (tree->names[i].place != LW_NO_INDEX)
            bytes += strlen(i < functions ? profile->stacks.functions[i].name
                                          : profile->scopes[i - functions].name);
    return bytes;
}

static struct stack_row row_of(const struct stack_tree *tree, const struct lw_stack *stack,
                               uint32_t end)
{
    struct stack_row row = {.node = LW_NO_INDEX,
                            .thread = LW_NO_INDEX,
                            .leaf = LW_NO_INDEX,
                            .is_idle = stack->is_idle,
                            .activity = stack->activity};
    if (stack->thread != LW_NO_INDEX)
        row.thread = tree->thread_places[stack->thread];
    if (end == LW_NO_INDEX)
        return row;
    const struct stack_node *node = &tree->nodes[end];
    if (node->shown != LW_NO_INDEX)
        row.node = tree->nodes[node->shown].place;
    if (node->shown != end) {
        row.leaf = tree->sites[node->site].place;
        row.has_gap = row.leaf == LW_NO_INDEX || node->shown != node->parent;
    }
    return row;
}

/* It stops once there are too many. Returns false when memory runs out. */
static bool gather_rows(const struct growth *growth)
{
    const struct lw_stacks *stacks = &growth->profile->stacks;
    struct stack_tree *tree = growth->tree;
    struct lw_index index = {0};
    bool has_memory = true;
    tree->row_count = 0;
    for (size_t i = 0; i < stacks->count && tree->row_count <= MOST_ROWS; i++) {
        struct stack_row row = row_of(tree, &stacks->list[i], growth->ends[i]);
        const uint32_t key[] = {row.node,    row.thread,  row.leaf,
                                row.has_gap, row.is_idle, row.activity};
        uint32_t at =
            lw_index_get_or_put(&index, lw_hash_bytes(key, sizeof key, 0), tree->row_count);
        has_memory = at != LW_NO_INDEX;
        if (!has_memory)
            break;
        if (at == tree->row_count)
            tree->rows[tree->row_count++] = row;
        tree->rows[at].samples += stacks->list[i].samples;
        tree->rows[at].ns += stacks->list[i].ns;
    }
    lw_index_free(&index);
    return has_memory;
}

/* With no room at all there is only a row for each activity, so this ends. */
static bool cut_to_fit(const struct growth *growth)
{
    double room = 1;
    for (;;) {
        choose_nodes(growth, room);
        choose_names(growth, room);
        choose_sites(growth);
        choose_threads(growth, room);
        if (!gather_rows(growth))
            return false;
        if (growth->tree->row_count <= MOST_ROWS &&
            count_name_bytes(growth->profile, growth->tree) <= MOST_NAME_BYTES)
            return true;
        room *= SHRINKAGE;
    }
}

bool stack_tree_build(const struct lapwing_profile *profile, struct stack_tree *tree)
{
    const struct lw_stacks *stacks = &profile->stacks;
    size_t names = stacks->function_count + profile->scope_count;
    *tree =
        (struct stack_tree){.names = calloc(names + 1, sizeof *tree->names),
                            .name_count = names,
                            .rows = calloc(MOST_ROWS + 1, sizeof *tree->rows),
                            .thread_places = calloc(stacks->thread_count + 1, sizeof(uint32_t))};
    struct growth growth = {.profile = profile,
                            .tree = tree,
                            .frame_sites = calloc(stacks->frame_count + 1, sizeof(uint32_t)),
                            .ends = calloc(stacks->count + 1, sizeof(uint32_t))};
    bool is_whole = tree->names && tree->rows && tree->thread_places && growth.frame_sites &&
                    growth.ends && add_scopes(profile, tree) && add_sites(&growth);
    for (size_t i = 0; is_whole && i < stacks->count; i++)
        is_whole = add_stack(&growth, &stacks->list[i], &growth.ends[i]);
    lw_index_free(&growth.node_index);
    is_whole = is_whole && rank(&growth) && cut_to_fit(&growth);
    free(growth.frame_sites);
    free(growth.ends);
    free(growth.nodes);
    free(growth.names);
    free(growth.threads);
    return is_whole;
}

void stack_tree_free(struct stack_tree *tree)
{
    free(tree->names);
    free(tree->sites);
    free(tree->nodes);
    free(tree->rows);
    free(tree->thread_places);
}
