/* The time that a suspended call went on after the scopes around it had ended. Each of those keeps
 * the sum in a child node, which a reader adds to its total so that the call still fits. */
#ifndef LW_RECORD_OVERRUN_H
#define LW_RECORD_OVERRUN_H

#include "record/node.h"

/* For a call of `node` that has just ended. The rest is as for lapwing_call_end_late. */
void lw_overrun_add(struct lw_node *node, uint64_t start, uint64_t length, const int64_t *since_ns,
                    size_t count);

#endif
