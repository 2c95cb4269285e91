/* Names bucketed by patterns. A group adds up self time, so no time is in two of them,
 * and the durations that were added under its names. */
#ifndef LW_PROFILE_VIEW_GROUPS_H
#define LW_PROFILE_VIEW_GROUPS_H

#include "profile/view/added.h"

struct lw_group {
    const char *name;
    uint64_t count, open;
    double self_ns; /* Open calls included. */
    bool estimated;
    struct lw_ranked *members; /* Indexes into the `names` of the groups' costs. */
    size_t member_count;
    size_t hidden; /* Further members, under the smallest share. The figures above count them. */
    double hidden_ns, hidden_device_ns;
};

struct lw_groups {
    struct lw_group *list; /* The last is for the names that match no pattern. */
    size_t count;
    struct lw_ranked *members;
    /* It has no paths. The names start as those of the scopes' costs, and the whole includes what
     * was added. */
    struct lw_costs costs;
    size_t name_count;
    struct lw_added_names added;
};

/* Lists the names. Returns false when memory runs out. Free the result either way. */
bool lw_groups_gather(const struct lapwing_profile *profile, const struct lw_costs *costs,
                      const lapwing_report_options *asked, struct lw_groups *groups);

/* Puts the names in their groups, once any sides are linked. */
void lw_groups_fill(const lapwing_report_options *asked, struct lw_groups *groups);
void lw_groups_free(struct lw_groups *groups);

/* From 0 to 1. */
static inline double lw_group_share(const struct lw_group *group, double ns)
{
    return group->self_ns > 0 ? ns / group->self_ns : 0;
}

#endif
