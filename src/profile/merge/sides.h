/* Gives the main threads and the workers each a tree and a flat list, if both have scopes. */
#ifndef LW_PROFILE_MERGE_SIDES_H
#define LW_PROFILE_MERGE_SIDES_H

#include "profile/builder/builder.h"

/* After the processes are weighed, and before the whole tree is put in order. */
void lw_finish_side_trees(struct lw_builder *builder);

/* Once the scopes have their final names. */
void lw_finish_side_flats(struct lw_builder *builder);

#endif
