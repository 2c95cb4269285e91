/* Taking a model through its four phases, a run for each of the command's requests. */
#ifndef LW_WORKER_PHASES_H
#define LW_WORKER_PHASES_H

#include "worker/model.h"
#include "worker/protocol.h"

/* The model is open. `within` is null, or a scope to put around each phase's own. */
bool phases_serve(struct model *model, const struct worker_orders *orders, const char *within);

#endif
