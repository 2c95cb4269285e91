/* What is known of sampled stacks beyond the model. */
#ifndef LW_PROFILE_BUILDER_STACKS_H
#define LW_PROFILE_BUILDER_STACKS_H

#include "base/index.h"

struct lw_sampling_notes {
    uint64_t process_key; /* The command's. */
    int64_t started_wall_ns;
};

struct lw_stack_notes {
    struct lw_sampling_notes *samplings; /* Parallel to the model's. */
    struct lw_index functions, frames;
    struct lw_index processes; /* The profile's by pid, from lw_finish_stacks on. */
    /* A stack's scope is in a later file. So until the finish, its `scope` is an index into these,
     * which give the profile's scope or LW_NO_INDEX. */
    uint32_t *scopes;
    size_t scope_count;
    struct lw_index paths; /* Their positions, by lw_path_of. */
};

#endif
