/* Works out self times, and puts the merged scopes in depth-first, first-call order. */
#ifndef LW_PROFILE_MERGE_TREE_H
#define LW_PROFILE_MERGE_TREE_H

#include "profile/builder/builder.h"

void lw_finish_tree(struct lw_builder *builder);

/* Only the order, for a tree whose times are final. */
void lw_order_tree(struct lw_builder *builder);

#endif
