/* Names bucketed by patterns. A group adds up self time, so no time is in two of them. */
#ifndef LW_PROFILE_GROUPS_H
#define LW_PROFILE_GROUPS_H

#include "profile/costs.h"

struct lw_group {
    const char *name;
    uint64_t count, open;
    double self_ns; /* Open calls included. */
    bool estimated;
    struct lw_ranked *members; /* Indexes into the costs' `names`. */
    size_t member_count;
    size_t hidden; /* Further members, under the smallest share. The figures above count them. */
    double hidden_ns;
};

struct lw_groups {
    struct lw_group *list; /* The last is for the names that match no pattern. */
    size_t count;
    struct lw_ranked *members;
};

/* Returns false when memory runs out. Free the result either way. */
bool lw_groups_compute(const struct lapwing_profile *profile, const struct lw_costs *costs,
                       const lapwing_report_options *asked, struct lw_groups *groups);
void lw_groups_free(struct lw_groups *groups);

/* From 0 to 1. */
static inline double lw_group_share(const struct lw_group *group, double ns)
{
    return group->self_ns > 0 ? ns / group->self_ns : 0;
}

#endif
