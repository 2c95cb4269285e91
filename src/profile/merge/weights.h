/* Each path's time in a process or a rank, from the subtotals.
 * Indexes are those from before the processes and the scopes are put in order. */
#ifndef LW_PROFILE_MERGE_WEIGHTS_H
#define LW_PROFILE_MERGE_WEIGHTS_H

#include "profile/builder/builder.h"

/* Consecutive subtotals of one process. */
struct lw_stretch {
    uint32_t rank, process; /* The first is an index into `ranks`, or LW_NO_INDEX. */
    size_t from, to;
};

/* By rank, then process. The caller frees them. Null if there are none, or memory ran out. */
struct lw_stretch *lw_stretches_list(struct lw_builder *builder, size_t *count);

struct lw_weight {
    double total_ns, children_ns; /* With open calls. The first is never the smaller. */
    bool is_listed, ran;
};

struct lw_scale {
    struct lw_weight *weights; /* Parallel to `scopes`. */
    uint32_t *listed;          /* The paths that have a weight. */
    size_t listed_count;
    double whole_ns;
};

/* Returns false when memory runs out. Free it either way. */
bool lw_scale_init(struct lw_scale *scale, struct lw_builder *builder);
void lw_scale_free(struct lw_scale *scale);

/* Replaces the weights with those of `count` stretches, in time that follows their length. */
void lw_scale_weigh(struct lw_scale *scale, const struct lw_builder *builder,
                    const struct lw_stretch *stretches, size_t count);

#endif
