/* The table of groups, each with its members. */
#include "render/sections/sections.h"

enum {
    CALLS,
    OPEN,
    SELF,
    OF_GROUP,
    SHARE,
    BAR,
    COLUMN_COUNT
};

static const struct lw_column columns[COLUMN_COUNT] = {
    [CALLS] = {"calls", 4, false},       [OPEN] = {"open", 1, false},   [SELF] = {"self", 6, false},
    [OF_GROUP] = {"of group", 3, false}, [SHARE] = {"share", 5, false}, [BAR] = {"", 2, true},
};

static void fill_calls(struct lw_row *row, uint64_t count, uint64_t open)
{
    row->cells[CALLS].figure = lw_units_count(count);
    if (open > 0)
        row->cells[OPEN].figure = lw_units_count(open);
}

static void fill_member(const struct lw_costs *costs, struct lw_row *row,
                        const struct lw_group *group, double ns, bool is_last)
{
    lw_row_set_branch(row, is_last);
    row->cells[OF_GROUP].figure = lw_units_share(lw_group_share(group, ns));
    lw_share_cells(&row->cells[SHARE], costs, ns);
}

static void add_group(struct lw_report *report, struct lw_table *table,
                      const struct lw_costs *costs, const struct lw_group *group)
{
    struct lw_row *row = lw_table_add_row(table, group->name);
    row->style = LW_STYLE_STRONG;
    fill_calls(row, group->count, group->open);
    row->cells[SELF] = lw_self_time_cell(group->self_ns, group->estimated, group->open);
    lw_share_cells(&row->cells[SHARE], costs, group->self_ns);
    for (size_t i = 0; i < group->member_count; i++) {
        const struct lw_cost *cost = &costs->names[group->members[i].index];
        const struct lw_scope *scope = cost->scope;
        row = lw_table_add_candidate_row(table, scope->name, scope->candidate);
        fill_calls(row, scope->time.count, scope->open);
        row->cells[SELF] = lw_self_time_cell(cost->self_ns, scope->self_estimated, scope->open);
        fill_member(costs, row, group, cost->self_ns,
                    i + 1 == group->member_count && !group->hidden);
    }
    if (group->hidden == 0)
        return;
    row = lw_table_add_more(table, group->hidden);
    row->cells[SELF].figure = lw_units_time(group->hidden_ns);
    fill_member(costs, row, group, group->hidden_ns, true);
    report->filtered += group->hidden;
}

void lw_print_groups(struct lw_report *report)
{
    struct lw_table table;
    if (!lw_table_begin(&table, &report->page, columns, COLUMN_COUNT, SIZE_MAX))
        return;
    struct lw_parts parts = lw_view_parts(&report->view, report->profile);
    for (const struct lw_part *part = parts.list; part < parts.list + parts.count; part++) {
        const struct lw_groups *groups = &part->view->groups;
        lw_table_add_heading(&table, LW_PART_TITLE(part, "Groups"));
        for (size_t i = 0; i < groups->count; i++)
            add_group(report, &table, &groups->costs, &groups->list[i]);
    }
    lw_table_end(&table);
    lw_print_sides_note(report);
    if (report->profile->work_count)
        lw_print_aside(
            &report->page,
            "Groups hold the host's scopes, and no kernels. --view kernels lists those.");
}
