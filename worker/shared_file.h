/* The file in which the first candidate leaves its results for the others. `what` names them in an
 * error, as "outputs" does. */
#ifndef LW_WORKER_SHARED_FILE_H
#define LW_WORKER_SHARED_FILE_H

#include <stdbool.h>
#include <sys/types.h>

bool shared_file_write(int file, const void *data, size_t bytes, off_t offset, const char *what);
bool shared_file_read(int file, void *data, size_t bytes, off_t offset, const char *what);

#endif
