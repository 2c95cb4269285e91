/* From the sums of a barrier's rounds to the model. */
#ifndef LW_PROFILE_BUILDER_BARRIERS_H
#define LW_PROFILE_BUILDER_BARRIERS_H

#include "profile/builder/builder.h"

/* `ranks` has each participant's, or is null if they are ids from 0. The result is null
 * when memory runs out. Until it adds another, the caller may fill in what the sums do not hold:
 * `pid`, `kind`, `faults` and the open rounds. */
struct lw_barrier *lw_add_barrier(struct lw_builder *builder, const char *set, const char *name,
                                  const struct lw_rounds *rounds, const int64_t *ranks);

#endif
