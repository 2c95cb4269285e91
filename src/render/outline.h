/* The rows of the call tree that a person should see: all of a small tree, or the costliest paths
 * of a large one with the rest folded. */
#ifndef LW_RENDER_OUTLINE_H
#define LW_RENDER_OUTLINE_H

#include "render/costs.h"

#define LW_OUTLINE_MOST_PATHS 48

struct lw_outline_row {
    uint32_t scope; /* An index into `scopes`, or LW_NO_INDEX for a row of folded siblings. */
    uint32_t depth;
    uint64_t continues; /* Bit d: this row, or its ancestor at depth d, has a later sibling. */
    size_t folded;      /* Paths in a folded row, descendants included. */
    double folded_ns;
};

struct lw_outline {
    struct lw_outline_row rows[2 * LW_OUTLINE_MOST_PATHS + 1]; /* Depth first. */
    size_t row_count;
    size_t folded; /* Paths in all. */
    uint32_t deepest;
};

/* Returns false when memory runs out. */
bool lw_outline_choose(const struct lapwing_profile *profile, const struct lw_costs *costs,
                       struct lw_outline *outline);

#endif
