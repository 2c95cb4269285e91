/* Scopes whose calls ran alongside others under the same parent. With those, they may have taken
 * longer than the parent did. The command lists them in a record, and the library marks each. */
#ifndef LW_FORMAT_CONCURRENT_H
#define LW_FORMAT_CONCURRENT_H

#include "format/layout.h"
#include "format/shared.h"

#include <stdbool.h>

/* Its `unended` counts each of its calls until that ends, even the one that is open, and
 * `unended_ticks` has their finished turns on this thread. `lent_ticks` is signed: the turns that
 * ran here and count on another thread, less those that count here and ran on another. */
static inline bool lw_node_is_concurrent(const struct lw_node *node)
{
    return node->kind == LW_NODE_RANGE && LW_LOAD(node->is_concurrent);
}

/* The record is a list of these. */
struct lw_concurrent_entry {
    lw_ref node;
    /* 0, or the scope that waited for it and is shown as its parent. That is on another thread,
     * which comes earlier in the file's list. */
    lw_ref caller;
};

static_assert(sizeof(struct lw_concurrent_entry) == 8, "layout");

#endif
