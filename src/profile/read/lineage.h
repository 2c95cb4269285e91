/* Finds the worker processes of a folder, from a first look at its files. A worker descends from
 * another process that has scopes, and is not a rank of its own. */
#ifndef LW_PROFILE_READ_LINEAGE_H
#define LW_PROFILE_READ_LINEAGE_H

#include "base/index.h"
#include "profile/read/file.h"

/* Zeroed, it is empty. */
struct lw_lineage {
    struct lw_relative *relatives;
    size_t count;
    bool out_of_memory;
};

/* Notes the file's process, or those that its launcher saw. The file must be open. */
void lw_lineage_add(struct lw_lineage *lineage, struct lw_file *file);

/* Adds the id of each worker's file to `workers`, and frees the lineage. False when memory ran out.
 */
bool lw_lineage_finish(struct lw_lineage *lineage, struct lw_index *workers);

#endif
