/* Large-count calls, for an MPI that has only the ordinary ones. */
#ifndef LW_MPI_NARROW_H
#define LW_MPI_NARROW_H

#include "calls.h"

/* As `narrow` in struct mpi_adapter. A count that no int holds is MPI_ERR_ARG. */
int mpi_narrow(struct mpi_narrowed *call, const char *letters);

#endif
