/* The call tree without its lap levels. */
#ifndef LW_PROFILE_VIEW_SUMS_H
#define LW_PROFILE_VIEW_SUMS_H

#include "profile/view/costs.h"

/* Fills only the `scopes` of `sums`, parents first, which the caller frees either way. They have
 * no distributions, and their times include open calls. Returns false when memory runs out. */
bool lw_sums_compute(const struct lapwing_profile *profile, const struct lw_costs *costs,
                     struct lapwing_profile *sums);

#endif
