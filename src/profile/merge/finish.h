/* The steps from a builder whose files are all read to a profile. */
#ifndef LW_PROFILE_MERGE_FINISH_H
#define LW_PROFILE_MERGE_FINISH_H

#include "profile/builder/builder.h"

/* Takes the builder apart, and gives the profile unless `error` is set or memory ran out.
 * Returns 0 or a LAPWING_ERROR code. */
int lw_builder_finish(struct lw_builder *builder, int error, struct lapwing_profile **profile);

#endif
