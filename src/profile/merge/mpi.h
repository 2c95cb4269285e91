/* Sorts the ranks of MPI and of PyTorch into jobs and joins their rounds. It aligns MPI's clocks.
 */
#ifndef LW_PROFILE_MERGE_MPI_H
#define LW_PROFILE_MERGE_MPI_H

#include "profile/builder/builder.h"

void lw_finish_mpi(struct lw_builder *builder);

#endif
