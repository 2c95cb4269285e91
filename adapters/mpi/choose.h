/* Finding the process's MPI, and the adapter that fits it. */
#ifndef LW_MPI_CHOOSE_H
#define LW_MPI_CHOOSE_H

#include "calls.h"

/* The definition that the program would have used without us, which may be another tool's. */
void *mpi_find_next(const char *symbol);

/* Null if the MPI has no profiling interface, as the stubs of a serial build have none.
 * It does not return if no adapter fits. */
const struct mpi_adapter *mpi_choose_adapter(void);

#endif
