/* Keeps the runtime's threads inside the CPUs and the quota that the worker was given. Left to
 * itself, one may start a thread for each of the machine's cores and pin it there, whatever the
 * mask. */
#ifndef LW_WORKER_THREADS_H
#define LW_WORKER_THREADS_H

#include <stdbool.h>

/* One for each physical core of the mask, and no more than the quota's whole cores. 0 if the worker
 * has the whole machine. */
int threads_within_limits(void);

/* That, or on the whole machine one for each physical core. */
int threads_by_default(void);

/* Whether the mask has every CPU that a list such as "0-3,8;9" names. `first` is CPU 0's number. */
bool threads_may_use(const char *list, unsigned long first);

#endif
