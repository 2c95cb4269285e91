/* The part of each path's calls that the file in hand says were made in a warm-up. */
#ifndef LW_PROFILE_READ_WARMUPS_H
#define LW_PROFILE_READ_WARMUPS_H

#include "profile/builder/builder.h"
#include "profile/read/file.h"

/* Returns false if the record is too short. */
bool lw_read_warmup(struct lw_builder *builder, const struct lw_file *file, const void *payload,
                    size_t bytes);

/* A path's part is of all its threads, so the first of their nodes gets the whole of it in `calls`.
 * The warm-up's durations leave the summary's distribution. Returns whether first calls were among
 * them. A path that has no part is left as it was. */
bool lw_take_warmup_calls(struct lw_builder *builder, const struct lw_file *file,
                          const struct lw_node *node, const struct lw_tally *tally, uint64_t path,
                          struct lw_calls *calls, struct lw_summary *summary);

/* Only the least length of a call that outlasted a warm-up is known, and not its thread. So it
 * leaves its scope's later calls once all the file's threads are read. */
void lw_note_warmup_scope(struct lw_builder *builder, uint64_t path, uint32_t scope);
void lw_drop_outlasting_calls(struct lw_builder *builder, double ns_per_tick);

void lw_forget_warmups(struct lw_builder *builder);

#endif
