/* What each scope has cost so far. The model keeps calls that never ended apart; shares need them
 * counted in, or a killed main loop would weigh nothing. */
#ifndef LW_PROFILE_VIEW_COSTS_H
#define LW_PROFILE_VIEW_COSTS_H

#include "profile/profile.h"
#include "profile/ranked.h"

struct lw_cost {
    const struct lw_scope *scope;
    double total_ns, self_ns; /* Never NaN. Lower bounds if the scope has open calls. */
    const struct lw_cost *sides[LW_SIDES]; /* The same row on each side that has it, once linked. */
};

struct lw_costs {
    struct lw_cost *paths; /* As the profile's `scopes`. No path costs less than its children. */
    struct lw_cost *names; /* The flat list, by self time, largest first. */
    double whole_ns;       /* The sum of the outermost scopes, over all threads. */
    double device_ns;      /* The device time that those launched. */
    const struct lw_costs *sides[LW_SIDES]; /* Null unless they are linked. */
};

/* Returns false when memory runs out. Free the result either way. */
bool lw_costs_compute(const struct lapwing_profile *profile, struct lw_costs *costs);
void lw_costs_free(struct lw_costs *costs);

/* From 0 to 1. */
double lw_costs_share(const struct lw_costs *costs, double ns);

/* These link the rows of all threads to one side's, which must outlive them. They return false when
 * memory runs out. */
bool lw_costs_link_paths(struct lw_costs *costs, size_t count, enum lw_side side,
                         const struct lw_costs *own, size_t own_count);
bool lw_costs_link_names(struct lw_costs *costs, size_t count, enum lw_side side,
                         const struct lw_costs *own, size_t own_count);

enum lw_measure {
    LW_BY_TOTAL,
    LW_BY_SELF
};

/* A row's share of one linked side's time, or NaN if that side lacks the row. */
double lw_cost_side_share(const struct lw_costs *costs, const struct lw_cost *cost,
                          enum lw_side side, enum lw_measure measure);

/* The largest of a row's shares: of the host's time, of the devices' and of each linked side's. So
 * a row that is cheap by only one of them is not taken for cheap. */
double lw_cost_weight(const struct lw_costs *costs, const struct lw_cost *cost,
                      enum lw_measure measure);

/* What `order` sorts by, largest first. 0 for the default order. */
double lw_cost_key(const struct lw_cost *cost, lapwing_order order);

#endif
