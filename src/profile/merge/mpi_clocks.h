/* Estimates each rank's clock against its job's lowest rank, from the rounds that they shared.
 * Both leave a round at nearly one moment, and neither leaves before the other has entered. */
#ifndef LW_PROFILE_MERGE_MPI_CLOCKS_H
#define LW_PROFILE_MERGE_MPI_CLOCKS_H

#include "profile/builder/builder.h"

void lw_mpi_align_clocks(struct lw_builder *builder);

#endif
