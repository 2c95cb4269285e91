/* Times a rank's waits for other ranks, and records them as rounds: see format/mpi.h. It sends no
 * message. collectives.py knows the process groups, and calls the rest of collectives.c. */
#ifndef LW_TORCH_COLLECTIVES_H
#define LW_TORCH_COLLECTIVES_H

#include <stdbool.h>

/* Whether a record that begins now launches a collective or waits for one. If so, the same thread
 * must call collectives_leave when it ends. */
bool collectives_enter(const char *name);
void collectives_leave(void);

#endif
