/* A program and its forks are one run, even where the parent records nothing and no two children
 * overlap. So each process is taken to last until its family's last one ends. */
#ifndef LW_PROFILE_MERGE_FAMILIES_H
#define LW_PROFILE_MERGE_FAMILIES_H

#include "profile/builder/builder.h"

/* It goes once the clocks agree. */
void lw_finish_families(struct lw_builder *builder);

#endif
