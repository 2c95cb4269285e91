/* The payload that lists the scopes whose calls ran alongside others under the same parent. With
 * those, they may have taken longer than the parent did. */
#ifndef LW_FORMAT_CONCURRENT_H
#define LW_FORMAT_CONCURRENT_H

#include "format/layout.h"

/* The record is a list of these. */
struct lw_concurrent_entry {
    lw_ref node;
    /* 0, or the scope that waited for it and is shown as its parent. That is on another thread,
     * which comes earlier in the file's list. */
    lw_ref caller;
};

static_assert(sizeof(struct lw_concurrent_entry) == 8, "layout");

#endif
