/* Adds a thread's figures to a path: to its sum over all threads, and to that of the thread's side.
 * The second is kept by itself only from when both sides have run the path. */
#ifndef LW_PROFILE_BUILDER_SCOPES_H
#define LW_PROFILE_BUILDER_SCOPES_H

#include "profile/builder/builder.h"

/* The members are those of `struct lw_scope` and its notes. */
struct lw_scope_addition {
    const struct lw_summary *calls; /* May be null. The next goes with it. */
    double first_call_ns;
    double total_ns, open_ns, inside_open_ns, stretched_ns, shared_ns, timer_ns, device_self_ns;
    uint64_t open, running, timer_calls, launches;
    uint32_t threads;
    bool self_estimated;
};

void lw_add_to_scope(struct lw_builder *builder, uint32_t scope, enum lw_side side,
                     const struct lw_scope_addition *more);

/* A copy of what the side has added, which owns its distribution. It has no calls if the side never
 * ran the path. */
struct lw_scope_part lw_copy_scope_part(struct lw_builder *builder, uint32_t scope,
                                        enum lw_side side);

#endif
