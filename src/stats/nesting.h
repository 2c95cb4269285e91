/* Makes the times of a tree agree, so that no parent has less than its children.
 *
 * What was measured is never lowered, unless it is shareable. An estimate rises to hold its
 * children, and falls to fit in its parent. A measured parent that is too short for its measured
 * children rises to their sum. */
#ifndef LW_STATS_NESTING_H
#define LW_STATS_NESTING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LW_OUTERMOST UINT32_MAX

/* If the times given are whole numbers, so are the results. */
struct lw_nested {
    uint32_t parent; /* An earlier item, or LW_OUTERMOST. */
    bool is_whole;   /* `measured` covers all the time that its children can have had. */
    double measured;
    double shareable; /* A further measured time, in which its siblings may have run too. */
    double guessed;   /* A further time, that is only estimated. */
    double own;       /* What it is thought to take beyond its children, at least. */
    double total;     /* The result. */
    double children_least, children_wanted; /* These start at 0, and end as its children's sum. */
};

void lw_nesting_settle(struct lw_nested *items, size_t count);

#endif
