/* Where a straggler loses its time. Ranks that meet in every round take equally long, so the time
 * that the others wait longer is time that it spends somewhere else. */
#ifndef LW_PROFILE_MERGE_RANK_LOSS_H
#define LW_PROFILE_MERGE_RANK_LOSS_H

#include "profile/builder/builder.h"

/* Sets the barrier's `loss`, if it names one of the ranks whose windows these are. The scopes must
 * not yet be in order. */
void lw_find_loss(struct lw_builder *builder, struct lw_barrier *barrier,
                  struct lw_mpi_window *const *windows, size_t count);

#endif
