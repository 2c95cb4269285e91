/* The sampled stacks that are not idle, merged where their functions' names and shown scopes agree.
 */
#ifndef LW_PROFILE_VIEW_NAMED_STACKS_H
#define LW_PROFILE_VIEW_NAMED_STACKS_H

#include "profile/view/outline.h"

struct lw_named_frame {
    uint32_t caller; /* An earlier index into `frames`, or LW_NO_INDEX. */
    bool is_guessed;
    const char *name;
};

struct lw_named_stack {
    uint32_t frame;
    uint32_t scope;          /* The innermost one that is shown, or LW_NO_INDEX. */
    bool is_in_hidden_scope; /* It was in some, and none of them is shown. */
    enum lw_activity activity;
    double ns;
};

struct lw_named_stacks {
    struct lw_named_frame *frames;
    struct lw_named_stack *list;
    size_t count;
};

/* Returns false when memory runs out. Free the result either way. */
bool lw_named_stacks_merge(const struct lapwing_profile *profile, const struct lw_outline *outline,
                           struct lw_named_stacks *merged);
void lw_named_stacks_free(struct lw_named_stacks *merged);

#endif
