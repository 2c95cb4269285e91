/* The names that groups are made of: those of scopes, joined by the durations that were added to
 * stats. */
#ifndef LW_PROFILE_VIEW_ADDED_H
#define LW_PROFILE_VIEW_ADDED_H

#include "base/index.h"
#include "profile/view/costs.h"

/* What was added under one name, in every set. */
struct lw_added {
    struct lw_scope scope; /* With its calls, its self time and that time's mark. */
    bool is_global;        /* Some of it is in the global set. */
    bool is_joined;        /* To a name of the flat list. */
};

struct lw_added_names {
    struct lw_added *list;
    size_t count;
    struct lw_index by_name;
};

/* Leaves out the calls that are scopes too. False when memory runs out. Free it either way. */
bool lw_added_gather(const struct lapwing_profile *profile, struct lw_added_names *added);

/* Adds to the cost of a name in the flat list what was added under that name. The cost then
 * borrows from `added`. */
void lw_added_join(struct lw_added_names *added, struct lw_cost *cost);

void lw_added_free(struct lw_added_names *added);

#endif
