/* Finds a block's node by its token, in any thread's tree. Only a process that has asked pays for
 * it. It is lossy, so a caller that gets nothing must search the trees. */
#ifndef LW_RECORD_TOKEN_INDEX_H
#define LW_RECORD_TOKEN_INDEX_H

#include "format/layout.h"

#include <stdbool.h>

/* After a node was added or got a new token. It needs no lock. */
void lw_token_index_add(const struct lw_node *node);

/* A node that `accepts` takes, or null. Under the store lock. */
struct lw_node *lw_token_index_find(uint32_t token,
                                    bool (*accepts)(const struct lw_node *node, uint32_t token));

/* In a forked child. */
void lw_token_index_forget(void);

#endif
