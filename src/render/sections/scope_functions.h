/* Chooses the sampled functions that a scope's self time opens into, in the call tree. */
#ifndef LW_RENDER_SECTIONS_SCOPE_FUNCTIONS_H
#define LW_RENDER_SECTIONS_SCOPE_FUNCTIONS_H

#include "base/string_pool.h"
#include "render/sections/report.h"

/* Zeroed at first. */
struct lw_opened_scopes {
    const struct lw_part *part;
    struct lw_index firsts; /* The first of the profile's `scope_functions`, by the part's scope. */
    struct lw_strings labels;
};

/* Turns to another part. Earlier labels stay. */
void lw_open_scopes_of(struct lw_report *report, const struct lw_part *part,
                       struct lw_opened_scopes *opened);

/* How many to show for one of the part's scopes, from `*first` on. */
size_t lw_scope_opens_into(const struct lw_report *report, const struct lw_opened_scopes *opened,
                           uint32_t scope, const struct lw_scope_function **first);

const char *lw_scope_function_label(struct lw_report *report, struct lw_opened_scopes *opened,
                                    const struct lw_scope_function *function);

void lw_opened_scopes_free(struct lw_opened_scopes *opened);

#endif
