/* The call tree in the JSON report, its other views and the open stacks. */
#include "render/data/json.h"
#include "render/data/reasons.h"

static void put_path(struct object *object, const struct lw_scope *scopes, uint32_t scope)
{
    const char *names[LW_LONGEST_PATH];
    size_t length = lw_path_names(scopes, scope, names);
    if (length == 0) {
        put_unknown(object, "path", "it has over 1024 names: follow parent");
        return;
    }
    lw_json_open(member(object, "path"), '[');
    for (size_t i = 0; i < length; i++)
        lw_json_string(object->json, names[i]);
    lw_json_close(object->json, ']');
}

static void put_timers(struct object *object, const struct lw_scope *scope)
{
    if (!scope->timer_calls)
        return;
    lw_json_unsigned(member(object, "timer_calls"), scope->timer_calls);
    put_rounded(object, "timer_ns", scope->timer_ns, "the sum is not finite");
}

static void put_tree(struct object *parent, const char *key, struct lw_scope_tree tree,
                     bool of_sums, const struct lw_json_report *report)
{
    const struct lapwing_profile *profile = report->profile;
    const struct lw_outline *outline = tree.outline;
    lw_json_open(member(parent, key), '[');
    for (size_t i = 0; i < outline->row_count && parent->json->out->status == 0; i++) {
        const struct lw_outline_row *row = &outline->rows[i];
        if (row->scope == LW_NO_INDEX)
            continue;
        struct lw_fields fields = {0};
        if (row->parent == LW_NO_INDEX)
            lw_fields_none(&fields, "parent", NULL);
        else
            lw_fields_count(&fields, "parent", outline->places[row->parent]);
        const struct lw_cost *cost = &tree.costs->paths[row->scope];
        if (of_sums) {
            lw_fields_of_sum(&fields, tree.costs, cost);
        } else {
            lw_fields_of_path(&fields, cost->scope);
            lw_fields_of_launches(&fields, profile, cost->scope);
        }
        struct object object;
        begin_object(&object, parent->json);
        put_path(&object, tree.scopes, row->scope);
        put_fields(&object, &fields);
        if (!of_sums) {
            if (cost->scope->time.estimated)
                lw_json_bool(member(&object, "sampled"), true);
            put_timers(&object, cost->scope);
            lw_json_put_histogram(&object, &cost->scope->time);
        }
        if (!of_sums && !report->is_of_side) {
            lw_json_put_calls(&object, &cost->scope->calls, LW_REPEATS_OF_SCOPE);
            lw_json_put_repeats(&object, profile, cost->scope->repeats, LW_REPEATS_OF_SCOPE);
            lw_json_put_over_ranks(&object, &cost->scope->ranks, profile->rank_count);
        }
        end_object(&object);
    }
    lw_json_close(parent->json, ']');
}

static void fill_flat(struct object *object, const struct lw_json_report *report, size_t index)
{
    const struct lw_view *view = &report->view;
    struct lw_fields fields = {0};
    const struct lw_scope *scope = report->asked->view == LAPWING_VIEW_FLAT
                                       ? view->costs.names[view->groups.members[index].index].scope
                                       : &report->profile->flat[index];
    lw_fields_of_scope(&fields, scope);
    lw_fields_text(&fields, "candidate", scope->candidate);
    lw_fields_of_launches(&fields, report->profile, scope);
    put_fields(object, &fields);
    put_timers(object, scope);
}

static void fill_group(struct object *object, const struct lw_json_report *report, size_t index)
{
    const struct lw_costs *costs = &report->view.groups.costs;
    const struct lw_group *group = &report->view.groups.list[index];
    struct lw_fields fields = {0};
    lw_fields_of_group(&fields, costs, group);
    put_fields(object, &fields);
    lw_json_open(member(object, "members"), '[');
    for (size_t i = 0; i < group->member_count; i++) {
        fields.count = 0;
        lw_fields_of_member(&fields, costs, group, &costs->names[group->members[i].index]);
        put_object(object->json, &fields);
    }
    lw_json_close(object->json, ']');
}

struct keys {
    const char *scopes, *flat, *sums, *groups;
};

static void put_lists(struct object *top, const struct lw_json_report *report, struct keys keys)
{
    const struct lapwing_profile *profile = report->profile;
    const struct lw_view *view = &report->view;
    lapwing_view chosen = report->asked->view;
    put_tree(top, keys.scopes,
             (struct lw_scope_tree){profile->scopes, &view->costs, &view->outline}, false, report);
    lw_json_put_list(top, keys.flat, report,
                     chosen == LAPWING_VIEW_FLAT ? view->groups.list->member_count
                                                 : profile->flat_count,
                     fill_flat);
    if (chosen == LAPWING_VIEW_SUMS)
        put_tree(top, keys.sums, lw_view_tree(view, profile, report->asked), true, report);
    if (chosen == LAPWING_VIEW_GROUPS)
        lw_json_put_list(top, keys.groups, report, view->groups.count, fill_group);
}

/* From the figures as they are written, so that a report that is read back has the same. */
static void put_time_in(struct object *object, const char *key, const struct lw_side_scopes *side)
{
    double ns = 0;
    for (const struct lw_scope *at = side->scopes; at < side->scopes + side->scope_count; at++)
        ns += at->depth ? 0 : round(lw_scope_total_ns(at)) + round(at->open_ns);
    put_rounded(object, key, ns, "the sum is not finite");
}

static void put_workers(struct object *top, const struct lw_json_report *report)
{
    const struct lw_sides *sides = &report->profile->sides;
    struct object object;
    begin_object(&object, member(top, "workers"));
    lw_json_unsigned(member(&object, "threads"), sides->of[LW_WORKERS].threads);
    put_time_in(&object, "scopes_ns", &sides->of[LW_WORKERS]);
    lw_json_unsigned(member(&object, "main_threads"), sides->of[LW_MAIN].threads);
    put_time_in(&object, "main_scopes_ns", &sides->of[LW_MAIN]);
    lw_json_bool(member(&object, "lead"), sides->workers_lead);
    end_object(&object);
}

void lw_json_put_scopes(struct object *top, const struct lw_json_report *report)
{
    static const struct keys keys[] = {
        [LW_MAIN] = {"main_scopes", "main_flat", "main_sums", "main_groups"},
        [LW_WORKERS] = {"worker_scopes", "worker_flat", "worker_sums", "worker_groups"},
        [LW_SIDES] = {"scopes", "flat", "sums", "groups"}};
    const struct lw_side_view *sides = report->view.sides;
    if (sides)
        put_workers(top, report);
    if (report->without_scopes)
        return;
    put_lists(top, report, keys[LW_SIDES]);
    for (enum lw_side side = LW_MAIN; sides && side < LW_SIDES; side++) {
        const struct lw_json_report part = {.profile = &sides[side].profile,
                                            .asked = report->asked,
                                            .is_of_side = true,
                                            .view = sides[side].view};
        put_lists(top, &part, keys[side]);
    }
}

void lw_json_put_scope_link(struct object *object, const struct lw_json_report *report,
                            uint32_t scope)
{
    if (scope == LW_NO_INDEX) {
        lw_json_null(member(object, "path"));
        lw_json_null(member(object, "scope"));
        return;
    }
    uint32_t place = report->view.outline.places[scope];
    put_path(object, report->profile->scopes, scope);
    if (place == LW_NO_INDEX)
        put_unknown(object, "scope", LW_HIDDEN_SCOPE_REASON);
    else
        lw_json_unsigned(member(object, "scope"), place);
}

static void fill_open_stack(struct object *object, const struct lw_json_report *report,
                            size_t index)
{
    const struct lw_open_stack *stack = &report->profile->open_stacks[index];
    lw_json_put_scope_link(object, report, stack->scope);
    lw_json_unsigned(member(object, "process"), stack->process);
    lw_json_signed(member(object, "thread_id"), stack->thread_id);
    lw_json_string(member(object, "thread_name"), stack->thread_name);
    put_rounded(object, "elapsed_ns", stack->elapsed_ns, "this call was not timed");
    put_rounded(object, "quiet_ns", stack->quiet_ns, "it was not measured");
}

void lw_json_put_open_stacks(struct object *top, const struct lw_json_report *report)
{
    lw_json_put_list(top, "open_stacks", report, report->profile->open_stack_count,
                     fill_open_stack);
}
