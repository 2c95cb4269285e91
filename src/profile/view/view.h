/* What a report's options choose from a profile. Every format shows the same choice. */
#ifndef LW_PROFILE_VIEW_VIEW_H
#define LW_PROFILE_VIEW_VIEW_H

#include "profile/view/groups.h"
#include "profile/view/outline.h"

struct lw_view {
    struct lw_costs costs;
    struct lw_outline outline; /* Of the call tree. */

    struct lapwing_profile sums; /* These three are empty outside the sums view. */
    struct lw_costs sum_costs;
    struct lw_outline sum_outline;

    struct lw_groups groups; /* In the flat view, one group has every name. */

    struct lw_side_view *sides; /* One for each, or null if they are not apart. */
};

struct lw_side_view {
    struct lapwing_profile profile; /* Its stats say only what the side added to them. */
    struct lw_view view;
};

/* Scopes whose shares are of one whole: those of a side, or else all. */
struct lw_part {
    const struct lapwing_profile *profile;
    const struct lw_view *view;
    enum lw_side side;
    uint64_t threads; /* Of a side. */
};

struct lw_parts {
    struct lw_part list[LW_SIDES];
    size_t count;
};

/* The two sides in order, or one part with everything. */
struct lw_parts lw_view_parts(const struct lw_view *view, const struct lapwing_profile *profile);

/* `abridge` folds a large call tree. Returns false when memory runs out. Free it either way. */
bool lw_view_compute(const struct lapwing_profile *profile, const lapwing_report_options *asked,
                     bool abridge, struct lw_view *view);
void lw_view_free(struct lw_view *view);

struct lw_scope_tree {
    const struct lw_scope *scopes;
    const struct lw_costs *costs;
    const struct lw_outline *outline;
};

/* The sums in their view, and elsewhere the call tree. */
struct lw_scope_tree lw_view_tree(const struct lw_view *view, const struct lapwing_profile *profile,
                                  const lapwing_report_options *asked);

/* Whether the stat was asked for, and is not empty. One that only repeats the scopes of its name
 * is left out, except in the stats view. */
bool lw_view_has_stat(const lapwing_report_options *asked, const struct lw_stat *stat);

bool lw_view_has_barrier(const lapwing_report_options *asked, const struct lw_barrier *barrier);

/* How many of a barrier's participants to list. */
#define LW_WORST_BY_DEFAULT 5
size_t lw_view_participants(const lapwing_report_options *asked, const struct lw_barrier *barrier,
                            size_t by_default);

/* Whether the options ask for the stats that only repeat scopes. They need not be settled. */
bool lw_view_shows_scope_stats(const lapwing_report_options *asked);

/* Whether the profile knows the set and the stat or barrier that were asked for, if any. With
 * recording off, no name is unknown. */
bool lw_view_stat_exists(const struct lapwing_profile *profile,
                         const lapwing_report_options *asked);

#endif
