/* What each scope has cost so far. The model keeps calls that never ended apart; shares need them
 * counted in, or a killed main loop would weigh nothing. */
#ifndef LW_PROFILE_VIEW_COSTS_H
#define LW_PROFILE_VIEW_COSTS_H

#include "profile/profile.h"
#include "profile/ranked.h"

struct lw_cost {
    const struct lw_scope *scope;
    double total_ns, self_ns; /* Never NaN. Lower bounds if the scope has open calls. */
};

struct lw_costs {
    struct lw_cost *paths; /* As the profile's `scopes`. No path costs less than its children. */
    struct lw_cost *names; /* The flat list, by self time, largest first. */
    double whole_ns;       /* The sum of the outermost scopes, over all threads. */
    double device_ns;      /* The device time that those launched. */
};

/* Returns false when memory runs out. Free the result either way. */
bool lw_costs_compute(const struct lapwing_profile *profile, struct lw_costs *costs);
void lw_costs_free(struct lw_costs *costs);

/* From 0 to 1. */
double lw_costs_share(const struct lw_costs *costs, double ns);

/* The larger of a share of the host's time and one of the devices', so that a scope which is cheap
 * on only one side is not taken for cheap. */
double lw_costs_weight(const struct lw_costs *costs, double host_ns, double device_ns);

/* What `order` sorts by, largest first. 0 for the default order. */
double lw_cost_key(const struct lw_cost *cost, lapwing_order order);

#endif
