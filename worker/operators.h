/* The pass of --operators: runs under the runtime's profiler, in a worker of their own. */
#ifndef LW_WORKER_OPERATORS_H
#define LW_WORKER_OPERATORS_H

#include "worker/model.h"

/* The model is open, and the folder is empty. `within` is null, or a scope to go around the pass's.
 */
bool operators_serve(struct model *model, const char *folder, const char *within);

#endif
