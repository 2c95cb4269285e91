/* Copies the records of an MPI or a PyTorch rank. */
#ifndef LW_PROFILE_READ_MPI_H
#define LW_PROFILE_READ_MPI_H

#include "profile/builder/builder.h"
#include "profile/read/file.h"

/* Returns false if the payload makes no sense. */
bool lw_read_mpi(struct lw_builder *builder, const struct lw_file *file, uint32_t type,
                 const void *payload, size_t bytes);

#endif
