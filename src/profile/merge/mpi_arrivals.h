/* Who arrived when in a round, without trusting that hosts' clocks agree. All ranks leave at nearly
 * one moment, so each arrival is counted back from the mean exit of the ranks that share its clock.
 * For a rank with a clock of its own, that is minus its time inside. So it is for every rank of
 * PyTorch, whose rounds do not end together. */
#ifndef LW_PROFILE_MERGE_MPI_ARRIVALS_H
#define LW_PROFILE_MERGE_MPI_ARRIVALS_H

#include "profile/builder/builder.h"
#include "stats/rounds.h"

/* Adds the rounds after `oldest` and before `finished`, which all `count` windows hold.
 * Returns how many did not match up, and were left out. */
uint64_t lw_mpi_add_rounds(struct lw_builder *builder, struct lw_mpi_window *const *windows,
                           size_t count, uint64_t oldest, uint64_t finished,
                           struct lw_rounds *sums);

#endif
