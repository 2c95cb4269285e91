#include "render/sections/scope_functions.h"

#include "render/sections/places.h"

/* A scope is opened if its self time has `of_whole` of all, and shows those that have `of_scope` of
 * its self time. */
static const struct limits {
    size_t most;
    double of_whole, of_scope;
} in_summary = {3, 0.1, 0.1}, in_view = {5, 0, 0.02};

/* The profile's scope among the part's, or LW_NO_INDEX. */
static uint32_t scope_in_part(const struct lw_report *report, const struct lw_part *part,
                              const struct lw_scope_function *function)
{
    if (part->side == LW_SIDES)
        return function->scope;
    const struct lw_cost *cost = report->view.costs.paths[function->scope].sides[part->side];
    return cost && function->side == part->side ? (uint32_t)(cost - part->view->costs.paths)
                                                : LW_NO_INDEX;
}

void lw_open_scopes_of(struct lw_report *report, const struct lw_part *part,
                       struct lw_opened_scopes *opened)
{
    const struct lw_stacks *stacks = &report->profile->stacks;
    opened->part = part;
    lw_index_free(&opened->firsts);
    for (size_t i = 0; i < stacks->scope_function_count; i++) {
        uint32_t scope = scope_in_part(report, part, &stacks->scope_functions[i]);
        if (scope != LW_NO_INDEX && lw_index_get_or_put(&opened->firsts, scope, i) == LW_NO_INDEX)
            lw_buffer_fail(&report->page.out, LAPWING_ERROR_MEMORY);
    }
}

size_t lw_scope_opens_into(const struct lw_report *report, const struct lw_opened_scopes *opened,
                           uint32_t scope, const struct lw_scope_function **first)
{
    const struct lw_stacks *stacks = &report->profile->stacks;
    const struct lw_costs *costs = &opened->part->view->costs;
    struct limits limits = report->asked->view == LAPWING_VIEW_DEFAULT ? in_summary : in_view;
    double self_ns = costs->paths[scope].self_ns;
    uint32_t at = lw_index_get(&opened->firsts, scope);
    if (at == LW_NO_INDEX || self_ns < limits.of_whole * costs->whole_ns)
        return 0;
    const struct lw_scope_function *list = *first = &stacks->scope_functions[at];
    size_t count = 0;
    while (count < limits.most && at + count < stacks->scope_function_count &&
           list[count].scope == list->scope && list[count].side == list->side &&
           list[count].ns >= limits.of_scope * self_ns &&
           list[count].ns >= report->asked->min_share * costs->whole_ns)
        count++;
    return count;
}

const char *lw_scope_function_label(struct lw_report *report, struct lw_opened_scopes *opened,
                                    const struct lw_scope_function *function)
{
    struct lw_place place = lw_place_of_function(&report->profile->stacks, function->function);
    char tail[32] = "";
    if (function->activity != LW_RUNNING)
        snprintf(tail, sizeof tail, "[blocked: %s]", lw_activities[function->activity]);
    place.line = 0; /* The function's costliest line need not be this scope's. */
    return lw_place_label(report, &opened->labels, "· ", place, tail);
}

void lw_opened_scopes_free(struct lw_opened_scopes *opened)
{
    lw_index_free(&opened->firsts);
    lw_strings_free(&opened->labels);
}
