#ifndef LW_MPI_REFUSE_H
#define LW_MPI_REFUSE_H

/* Prints the cause and exits with status 2. It is for a job's start only: its owner asked for MPI
 * to be recorded, and should not wait for the end to learn that it was not. */
_Noreturn void mpi_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
