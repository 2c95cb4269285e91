/* Which job this process is a rank of. */
#ifndef LW_MPI_JOB_H
#define LW_MPI_JOB_H

#include <stdint.h>

/* Equal for all ranks of a job, and found without a message. Jobs may share one. */
uint64_t mpi_job_key(int size);

/* Does not return if the launcher started several ranks and MPI knows of only this one. */
void mpi_job_check_launcher(int size, const char *own_family);

#endif
