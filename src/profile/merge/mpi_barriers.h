/* Joins the ranks' windows into barriers. */
#ifndef LW_PROFILE_MERGE_MPI_BARRIERS_H
#define LW_PROFILE_MERGE_MPI_BARRIERS_H

#include "profile/builder/builder.h"

/* It also gives each window its lead. */
void lw_mpi_join_windows(struct lw_builder *builder, struct lw_mpi_records *mpi);

#endif
