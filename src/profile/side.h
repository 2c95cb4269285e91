/* The scopes of the main threads, and apart from them those of their workers. profile.h includes
 * this. docs/reports.md says who is a worker. */
#ifndef LW_PROFILE_SIDE_H
#define LW_PROFILE_SIDE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum lw_side {
    LW_MAIN,
    LW_WORKERS,
    LW_SIDES /* Also stands for both together. */
};

/* As the profile's own lists, but without `calls`, `repeats` and `ranks`. */
struct lw_side_scopes {
    struct lw_scope *scopes, *flat;
    size_t scope_count, flat_count;
    uint64_t threads; /* Those that ran any. */
};

/* All zero unless both sides have scopes. */
struct lw_sides {
    struct lw_side_scopes of[LW_SIDES];
    bool are_apart;
    bool workers_lead; /* The main threads were seldom in a scope while the workers ran. */
};

#endif
