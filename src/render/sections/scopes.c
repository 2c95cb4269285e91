/* The tables of scopes: the call tree with the costliest names, the flat list and the sums. */
#include "render/sections/sections.h"

#include "render/data/reasons.h"
#include "render/document/table.h"
#include "render/sections/scope_functions.h"

#include <inttypes.h>
#include <math.h>

enum {
    MOST_NAMES = 5,
    MOST_NAMES_IN_BRIEF = 3, /* Beside devices, or for workers that do not lead. */
    MOST_GUIDES = 16,        /* What a row's prefix can hold. */
    GLANCEABLE_ROWS = 16     /* In a tree this short, the costliest rows stand out by themselves. */
};

#define SMALLEST_SHARE 0.001 /* Of a name that is worth listing. */

enum {
    CALLS,
    OPEN,
    TOTAL,
    SELF,
    P50,
    P99,
    SHARE,
    BAR,
    DEVICE,
    DEVICE_SELF,
    COLUMN_COUNT
};

static const struct lw_column columns[COLUMN_COUNT] = {
    [CALLS] = {"calls", 5, false}, [OPEN] = {"open", 2, false},
    [TOTAL] = {"total", 8, false}, [SELF] = {"self", 7, false},
    [P50] = {"p50", 3, false},     [P99] = {"p99", 1, false},
    [SHARE] = {"share", 6, false}, [BAR] = {"", 4, true},
    [DEVICE] = {"GPU", 9, false},  [DEVICE_SELF] = {"GPU self", 5, false},
};

static struct lw_cell time_cell(double ns, bool estimated, const struct lw_scope *scope)
{
    struct lw_cell cell = lw_cell_of(lw_units_time(ns), lw_time_reason(&scope->time));
    if (estimated && !cell.mark) {
        cell.mark = "~";
        cell.note = LW_SAMPLED_NOTE;
    }
    return cell;
}

static struct lw_cell open_cell(double so_far_ns, bool estimated)
{
    return (struct lw_cell){
        .figure = lw_units_time(so_far_ns),
        .mark = estimated ? "~" : "≥",
        .note = estimated ? "an estimate that includes open calls"
                          : "includes open calls, for as long as they are known to have run"};
}

struct lw_cell lw_self_time_cell(double ns, bool estimated, uint64_t open)
{
    if (open > 0)
        return open_cell(ns, estimated);
    struct lw_cell cell = {.figure = lw_units_time(ns)};
    if (estimated) {
        cell.mark = "~";
        cell.note =
            "an estimate, as calls in it or under it were sampled, left open, reset or overlapping";
    }
    return cell;
}

void lw_share_cells(struct lw_cell *cells, const struct lw_costs *costs, double ns)
{
    if (costs->whole_ns <= 0)
        return;
    cells[1].fraction = lw_costs_share(costs, ns);
    cells[0].figure = lw_units_share(cells[1].fraction);
}

static struct lw_cell total_cell(const struct lw_cost *cost)
{
    const struct lw_scope *scope = cost->scope;
    if (lw_scope_is_adjusted(scope))
        return (struct lw_cell){
            .figure = lw_units_time(cost->total_ns), .mark = "~", .note = LW_ADJUSTED_NOTE(scope)};
    return scope->open > 0 ? open_cell(cost->total_ns, scope->time.estimated)
                           : time_cell(scope->time.total, scope->time.estimated, scope);
}

static struct lw_cell device_cell(double ns)
{
    return ns > 0 ? (struct lw_cell){.figure = lw_units_time(ns)} : (struct lw_cell){0};
}

static struct lw_row *add_totals(struct lw_table *table, const struct lw_cost *cost)
{
    const struct lw_scope *scope = cost->scope;
    const struct lw_summary *time = &scope->time;
    struct lw_row *row = lw_table_add_candidate_row(table, scope->name, scope->candidate);
    row->cells[CALLS].figure = lw_units_count(time->count);
    if (scope->open > 0)
        row->cells[OPEN].figure = lw_units_count(scope->open);
    row->cells[TOTAL] = total_cell(cost);
    row->cells[DEVICE] = device_cell(scope->device_ns);
    row->cells[SELF] = scope->open > 0 || !(time->estimated || isnan(scope->self_ns))
                           ? lw_self_time_cell(cost->self_ns, scope->self_estimated, scope->open)
                           : time_cell(scope->self_ns, true, scope);
    return row;
}

static struct lw_row *add_scope(struct lw_table *table, const struct lw_cost *cost)
{
    const struct lw_summary *time = &cost->scope->time;
    struct lw_row *row = add_totals(table, cost);
    if (time->count == 0)
        return row;
    row->cells[P50] = time_cell(lw_summary_quantile(time, 0.5), time->estimated, cost->scope);
    if (!lw_percentile_is_withheld(0.99, time->count, time->untimed))
        row->cells[P99] = time_cell(lw_summary_quantile(time, 0.99), time->estimated, cost->scope);
    return row;
}

static struct lw_row *add_name(struct lw_table *table, const struct lw_costs *costs, size_t index)
{
    const struct lw_cost *cost = &costs->names[index];
    struct lw_row *row = add_scope(table, cost);
    lw_share_cells(&row->cells[SHARE], costs, cost->self_ns);
    return row;
}

/* `ns` goes in `column`. */
static struct lw_row *add_hidden(struct lw_table *table, const struct lw_costs *costs, size_t count,
                                 size_t column, double ns)
{
    struct lw_row *row = lw_table_add_more(table, count);
    row->cells[column].figure = lw_units_time(ns);
    lw_share_cells(&row->cells[SHARE], costs, ns);
    return row;
}

/* Guides take up to a fifth of the page. Below that, a row gives its depth as a number. */
void lw_row_draw_guides(struct lw_row *row, const struct lw_outline_row *place, uint32_t deepest,
                        int page_width)
{
    static const char *const guides[2][2][2] = {{{"  ", "│ "}, {"└ ", "├ "}},
                                                {{"   ", "│  "}, {"└─ ", "├─ "}}};
    uint32_t room = (uint32_t)page_width / 5;
    bool roomy = deepest * 3 <= room;
    uint32_t levels = room / 2 < MOST_GUIDES ? room / 2 : MOST_GUIDES;
    size_t used = 0;
    for (uint32_t depth = 1; depth <= place->depth && depth <= levels; depth++) {
        const char *guide = guides[roomy][depth == place->depth][place->continues >> depth & 1];
        used += (size_t)snprintf(row->prefix + used, sizeof row->prefix - used, "%s", guide);
    }
    if (place->depth > levels)
        snprintf(row->prefix + used, sizeof row->prefix - used, "[%" PRIu32 "] ", place->depth);
}

/* They come before the scope's children, if it `has_children`. */
static void add_functions(struct lw_report *report, const struct lw_part *part,
                          struct lw_opened_scopes *opened, const struct lw_outline_row *place,
                          bool has_children, struct lw_table *table)
{
    const struct lw_scope_function *parts;
    size_t count = lw_scope_opens_into(report, opened, place->scope, &parts);
    for (size_t i = 0; i < count; i++) {
        struct lw_row *row =
            lw_table_add_row(table, lw_scope_function_label(report, opened, &parts[i]));
        row->style = LW_STYLE_FAINT;
        row->cells[SELF] = (struct lw_cell){
            .figure = lw_units_time(parts[i].ns),
            .mark = "~",
            .note = "a row with · is a sampled function, and part of its scope's self time"};
        lw_share_cells(&row->cells[SHARE], &part->view->costs, parts[i].ns);
        struct lw_outline_row under = {.depth = place->depth + 1};
        uint64_t own = under.depth < 64 ? 1ULL << under.depth : 0;
        under.continues = (place->continues & ~own) | (has_children || i + 1 < count ? own : 0);
        lw_row_draw_guides(row, &under, part->view->outline.deepest, report->page.width);
    }
}

/* A sum has no percentiles, and its share is that of its self time. */
static void add_tree(struct lw_report *report, const struct lw_part *part,
                     struct lw_opened_scopes *opened, struct lw_table *table)
{
    struct lw_scope_tree tree = lw_view_tree(part->view, part->profile, report->asked);
    const struct lw_outline *outline = tree.outline;
    const struct lw_costs *costs = tree.costs;
    bool of_sums = report->asked->view == LAPWING_VIEW_SUMS;
    bool is_brief = report->asked->view == LAPWING_VIEW_DEFAULT && report->profile->work_count;
    lw_table_add_heading(table, of_sums ? LW_PART_TITLE(part, "Sums over laps")
                                        : LW_PART_TITLE(part, "Call tree"));
    for (size_t i = 0; i < outline->row_count; i++) {
        const struct lw_outline_row *place = &outline->rows[i];
        bool is_only_child = i > 0 && place[-1].depth < place->depth;
        if ((report->asked->depth && place->depth >= (uint32_t)report->asked->depth) ||
            (is_brief && is_only_child && place->scope == LW_NO_INDEX))
            continue; /* Its parent's total and self time say as much. */
        struct lw_row *row;
        if (place->scope == LW_NO_INDEX) {
            row = add_hidden(table, costs, place->folded, TOTAL, place->folded_ns);
            row->cells[DEVICE] = device_cell(place->folded_device_ns);
        } else {
            const struct lw_cost *cost = &costs->paths[place->scope];
            row = of_sums ? add_totals(table, cost) : add_scope(table, cost);
            lw_share_cells(&row->cells[SHARE], costs, of_sums ? cost->self_ns : cost->total_ns);
        }
        lw_row_draw_guides(row, place, outline->deepest, report->page.width);
        bool has_children = i + 1 < outline->row_count && place[1].depth > place->depth &&
                            place[1].depth != (uint32_t)report->asked->depth;
        if (!of_sums && place->scope != LW_NO_INDEX)
            add_functions(report, part, opened, place, has_children, table);
    }
    report->filtered += outline->filtered;
    report->abridged |= outline->folded > outline->filtered;
}

/* Names say something new when the tree is long, or when a costly one is spread over paths. */
static bool names_add_something(const struct lw_part *part, size_t name_count)
{
    const struct lapwing_profile *profile = part->profile;
    const struct lw_outline *outline = &part->view->outline;
    if (outline->folded > 0 || outline->row_count > GLANCEABLE_ROWS)
        return name_count > 0;
    size_t paths = 0;
    for (size_t i = 0; i < profile->scope_count; i++) {
        const struct lw_scope *scope = &profile->scopes[i];
        for (size_t name = 0; name < name_count; name++)
            paths +=
                strcmp(lw_scope_flat_name(scope), part->view->costs.names[name].scope->name) == 0;
    }
    return paths > name_count;
}

static size_t count_costly_names(const struct lw_part *part, size_t most)
{
    const struct lw_cost *names = part->view->costs.names;
    size_t count = 0;
    while (
        count < most && count < part->profile->flat_count && names[count].self_ns > 0 &&
        (count == 0 || lw_costs_share(&part->view->costs, names[count].self_ns) >= SMALLEST_SHARE))
        count++;
    return count;
}

static void add_names(const struct lw_report *report, const struct lw_part *part,
                      struct lw_table *table)
{
    bool is_brief = report->profile->work_count ||
                    (part->side == LW_WORKERS && !report->profile->sides.workers_lead);
    size_t count = count_costly_names(part, is_brief ? MOST_NAMES_IN_BRIEF : MOST_NAMES);
    if (!names_add_something(part, count))
        return;
    lw_table_add_heading(table, LW_PART_TITLE(part, "By self time"));
    for (size_t i = 0; i < count; i++)
        add_name(table, &part->view->costs, i);
}

static bool is_extra_run(const char *scope, const char *phase)
{
    size_t length = strlen(phase);
    return strncmp(scope, phase, length) == 0 && strcmp(scope + length, " (untimed)") == 0;
}

/* Each batch of a benchmark's callback is a scope. */
static bool is_batch(const struct lapwing_profile *profile, const char *scope)
{
    for (size_t i = profile->phase_count; i-- > 0 && profile->phases[i].of_trial;) {
        size_t length = strlen(profile->phases[i].candidate);
        if (strncmp(scope, profile->phases[i].candidate, length) == 0 &&
            (!scope[length] || strcmp(scope + length, " (warm-up)") == 0))
            return true;
    }
    return false;
}

/* A phase is a scope too. With no other scopes, the tree would only repeat the phases' table. */
static bool repeats_phases(const struct lapwing_profile *profile)
{
    size_t phases = 0;
    for (size_t i = 0; i < profile->scope_count; i++) {
        const struct lw_scope *scope = &profile->scopes[i];
        if (scope->depth > 0 || scope->open > 0)
            return false;
        if (is_batch(profile, scope->name) ||
            (phases > 0 && is_extra_run(scope->name, profile->phases[phases - 1].name)))
            continue;
        if (phases == profile->phase_count ||
            strcmp(scope->name, profile->phases[phases++].name) != 0)
            return false;
    }
    return phases == profile->phase_count || profile->phases[phases].of_trial;
}

static bool begin_table(struct lw_report *report, struct lw_table *table)
{
    return report->profile->scope_count > 0 &&
           lw_table_begin(table, &report->page, columns, COLUMN_COUNT, SIZE_MAX);
}

static void end_table(struct lw_report *report, struct lw_table *table)
{
    lw_table_end(table);
    lw_print_sides_note(report);
    if (!(report->view.costs.device_ns > 0))
        return;
    lw_page_style(&report->page, LW_STYLE_FAINT);
    lw_page_words(&report->page,
                  "GPU: the work that it launched. Other times are the host's, not the kernels'.");
    lw_page_end_line(&report->page);
}

void lw_print_scopes(struct lw_report *report)
{
    bool alone = report->asked->view != LAPWING_VIEW_DEFAULT;
    struct lw_parts parts = lw_view_parts(&report->view, report->profile);
    struct lw_table table;
    if ((!alone && repeats_phases(report->profile)) || !begin_table(report, &table))
        return;
    struct lw_opened_scopes opened = {0};
    for (const struct lw_part *part = parts.list; part < parts.list + parts.count; part++) {
        lw_open_scopes_of(report, part, &opened);
        add_tree(report, part, &opened, &table);
        if (!alone)
            add_names(report, part, &table);
    }
    end_table(report, &table);
    lw_opened_scopes_free(&opened);
}

static void add_costliest(const struct lw_part *part, size_t most, struct lw_table *table)
{
    const struct lw_costs *costs = &part->view->costs;
    size_t count = count_costly_names(part, most), hidden = part->profile->flat_count - count;
    for (size_t i = 0; i < count + (hidden == 1); i++)
        add_name(table, costs, i);
    double hidden_ns = 0;
    for (size_t i = count; i < count + hidden; i++)
        hidden_ns += costs->names[i].self_ns;
    if (hidden > 1)
        add_hidden(table, costs, hidden, SELF, hidden_ns);
}

void lw_print_costliest(struct lw_report *report, const char *title, size_t most)
{
    struct lw_parts parts = lw_view_parts(&report->view, report->profile);
    struct lw_table table;
    if (report->profile->flat_count == 0 || !(report->view.costs.names->self_ns > 0) ||
        repeats_phases(report->profile) || !begin_table(report, &table))
        return;
    for (const struct lw_part *part = parts.list; part < parts.list + parts.count; part++) {
        lw_table_add_heading(&table,
                             part->side == LW_SIDES ? title : LW_PART_TITLE(part, "By self time"));
        add_costliest(part, most, &table);
    }
    end_table(report, &table);
}

static void add_flat(struct lw_report *report, const struct lw_part *part, struct lw_table *table)
{
    const struct lw_group *all = part->view->groups.list;
    const struct lw_costs *costs = &part->view->costs;
    lw_table_add_heading(table, LW_PART_TITLE(part, "By name"));
    for (const struct lw_ranked *at = all->members; at < all->members + all->member_count; at++)
        add_name(table, costs, at->index)->cells[DEVICE_SELF] =
            device_cell(costs->names[at->index].scope->device_self_ns);
    if (all->hidden > 0)
        add_hidden(table, costs, all->hidden, SELF, all->hidden_ns)->cells[DEVICE_SELF] =
            device_cell(all->hidden_device_ns);
    report->filtered += all->hidden;
}

void lw_print_flat(struct lw_report *report)
{
    struct lw_parts parts = lw_view_parts(&report->view, report->profile);
    struct lw_table table;
    if (!begin_table(report, &table))
        return;
    for (size_t i = 0; i < parts.count; i++)
        add_flat(report, &parts.list[i], &table);
    end_table(report, &table);
}
