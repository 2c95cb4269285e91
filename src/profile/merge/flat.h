/* Sums the ordered tree by name. A call inside another of the same name adds no time.
 * What lies under an outermost scope that is named after one of several candidates is kept apart.
 */
#ifndef LW_PROFILE_MERGE_FLAT_H
#define LW_PROFILE_MERGE_FLAT_H

#include "profile/builder/builder.h"

void lw_finish_flat(struct lw_builder *builder);

#endif
