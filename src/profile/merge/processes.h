/* Settles each process's usage and state, and puts the processes in order. */
#ifndef LW_PROFILE_MERGE_PROCESSES_H
#define LW_PROFILE_MERGE_PROCESSES_H

#include "profile/builder/builder.h"

void lw_order_processes(struct lw_builder *builder);

/* Its own over its whole life so far, from whoever knows the most, or NaN. */
double lw_watched_cpu_ns(const struct lw_process_notes *notes);

#endif
