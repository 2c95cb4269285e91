/* From a node's tally to a summary. */
#ifndef LW_PROFILE_READ_TALLY_H
#define LW_PROFILE_READ_TALLY_H

#include "profile/builder/builder.h"
#include "profile/read/file.h"

/* A node's figures at one moment, with reset and fold taken into account. */
struct lw_tally lw_tally_snapshot(struct lw_file *file, lw_ref ref, const struct lw_node *node);

/* Take it after the snapshot. */
uint64_t lw_tally_queue(const struct lw_file *file, const struct lw_node *node);

void lw_tally_read(struct lw_builder *builder, struct lw_file *file, const struct lw_tally *tally,
                   uint64_t queue, uint32_t kind, struct lw_summary *into);

/* Adds to both the open call of a scope, if another thread has ended it. */
void lw_tally_read_moved_call(struct lw_builder *builder, const struct lw_file *file,
                              const struct lw_node *node, struct lw_tally *tally,
                              struct lw_summary *into);

#endif
