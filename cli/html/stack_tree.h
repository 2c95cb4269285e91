/* The sampled stacks as one tree, with frames under their scopes, cut to what a page has room for.
 * A stack that does not fit keeps its outer part and its innermost site, so that the large totals
 * and the self times stay right. */
#ifndef LW_CLI_HTML_STACK_TREE_H
#define LW_CLI_HTML_STACK_TREE_H

#include "profile/profile.h"

/* Each `place` counts the kept items before this one, and is LW_NO_INDEX if it is not kept. */

/* The profile's functions, and then its scopes. */
struct stack_name {
    uint32_t place;
    bool is_partial; /* It is in the middle of a stack that did not fit. */
};

struct stack_site {
    uint32_t place, name;
    const struct lw_frame *frame; /* One of those at this site. Null for a scope. */
};

struct stack_node {
    uint32_t place, parent, site;
    uint32_t shown; /* Itself if it is kept, or else the nearest such above it, or LW_NO_INDEX. */
};

/* The stacks that the page cannot tell apart. Its indexes are places. */
struct stack_row {
    uint32_t node, thread;
    uint32_t leaf; /* The innermost site, unless `node` has it or its name had no room. */
    bool has_gap;  /* Frames under `node` are left out. */
    bool is_idle;
    enum lw_activity activity;
    uint64_t samples;
    double ns;
};

struct stack_tree {
    struct stack_name *names;
    struct stack_site *sites;
    struct stack_node *nodes; /* Parents first. */
    struct stack_row *rows;
    uint32_t *thread_places;
    size_t name_count, site_count, node_count, row_count;
};

/* Returns false when memory runs out. Free the tree either way. */
bool stack_tree_build(const struct lapwing_profile *profile, struct stack_tree *tree);
void stack_tree_free(struct stack_tree *tree);

#endif
