#ifndef LW_CLI_LAUNCH_MPI_PRELOAD_H
#define LW_CLI_LAUNCH_MPI_PRELOAD_H

/* Has every program that we start preload the MPI wrappers.
 * Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int cli_mpi_preload(void);

#endif
