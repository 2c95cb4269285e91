/* Sorts the MPI ranks into jobs, then joins their rounds and aligns their clocks. */
#ifndef LW_PROFILE_MERGE_MPI_H
#define LW_PROFILE_MERGE_MPI_H

#include "profile/builder/builder.h"

void lw_finish_mpi(struct lw_builder *builder);

#endif
