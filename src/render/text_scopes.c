/* The call tree, and under it the costliest names. */
#include "render/text.h"

#include "render/outline.h"
#include "render/reasons.h"
#include "render/table.h"

#include <inttypes.h>
#include <math.h>

enum {
    MOST_NAMES = 5,
    MOST_GUIDES = 16,    /* What a row's prefix can hold. */
    GLANCEABLE_ROWS = 16 /* In a tree this short, the costliest rows stand out by themselves. */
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
    COLUMN_COUNT
};

static const struct lw_column columns[COLUMN_COUNT] = {
    [CALLS] = {"calls", 5, false}, [OPEN] = {"open", 2, false}, [TOTAL] = {"total", 8, false},
    [SELF] = {"self", 7, false},   [P50] = {"p50", 3, false},   [P99] = {"p99", 1, false},
    [SHARE] = {"share", 6, false}, [BAR] = {"", 4, true},
};

static struct lw_cell time_cell(double ns, bool estimated, const struct lw_scope *scope)
{
    struct lw_cell cell = lw_cell_of(lw_units_time(ns), lw_time_reason(&scope->time));
    if (estimated && !cell.mark) {
        cell.mark = "~";
        cell.note = "estimated from the calls that were sampled";
    }
    return cell;
}

/* The time in the calls that ended, or with open ones `so_far_ns`. */
static struct lw_cell sum_cell(double ended_ns, double so_far_ns, bool estimated,
                               const struct lw_scope *scope)
{
    if (scope->open == 0)
        return time_cell(ended_ns, estimated, scope);
    return (struct lw_cell){
        .figure = lw_units_time(so_far_ns),
        .mark = estimated ? "~" : "≥",
        .note = estimated ? "an estimate that includes open calls"
                          : "includes open calls, for as long as they are known to have run"};
}

static void fill_share(struct lw_row *row, const struct lw_costs *costs, double ns)
{
    if (costs->whole_ns <= 0)
        return;
    row->cells[BAR].fraction = lw_costs_share(costs, ns);
    row->cells[SHARE].figure = lw_units_share(row->cells[BAR].fraction);
}

static struct lw_row *add_scope(struct lw_table *table, const struct lw_cost *cost)
{
    const struct lw_scope *scope = cost->scope;
    const struct lw_summary *time = &scope->time;
    struct lw_row *row = lw_table_add_row(table, scope->name);
    row->cells[CALLS].figure = lw_units_count(time->count);
    if (scope->open > 0)
        row->cells[OPEN].figure = lw_units_count(scope->open);
    row->cells[TOTAL] = sum_cell(time->total, cost->total_ns, time->estimated, scope);
    row->cells[SELF] = sum_cell(scope->self_ns, cost->self_ns, scope->self_estimated, scope);
    if (time->count > 0) {
        row->cells[P50] = time_cell(lw_summary_quantile(time, 0.5), time->estimated, scope);
        row->cells[P99] = time_cell(lw_summary_quantile(time, 0.99), time->estimated, scope);
    }
    return row;
}

/* Guides take up to a fifth of the page. Below that, a row gives its depth as a number. */
static void draw_guides(struct lw_row *row, const struct lw_outline_row *place, uint32_t deepest,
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

static void add_tree(struct lw_text *text, const struct lw_outline *outline, struct lw_table *table)
{
    lw_table_add_heading(table, "Call tree");
    for (size_t i = 0; i < outline->row_count; i++) {
        const struct lw_outline_row *place = &outline->rows[i];
        struct lw_row *row;
        if (place->scope == LW_NO_INDEX) {
            row = lw_table_add_more(table, place->folded);
            row->cells[TOTAL].figure = lw_units_time(place->folded_ns);
            fill_share(row, &text->costs, place->folded_ns);
        } else {
            row = add_scope(table, &text->costs.paths[place->scope]);
            fill_share(row, &text->costs, text->costs.paths[place->scope].total_ns);
        }
        draw_guides(row, place, outline->deepest, text->page.width);
    }
}

/* Names say something new when the tree is long, or when a costly one is spread over paths. */
static bool names_add_something(const struct lw_text *text, const struct lw_outline *outline,
                                size_t name_count)
{
    const struct lapwing_profile *profile = text->profile;
    if (outline->folded > 0 || outline->row_count > GLANCEABLE_ROWS)
        return name_count > 0;
    size_t paths = 0;
    for (size_t i = 0; i < profile->scope_count; i++) {
        for (size_t name = 0; name < name_count; name++)
            paths += strcmp(profile->scopes[i].name, text->costs.names[name].scope->name) == 0;
    }
    return paths > name_count;
}

static void add_names(struct lw_text *text, const struct lw_outline *outline,
                      struct lw_table *table)
{
    const struct lw_cost *names = text->costs.names;
    size_t count = 0;
    while (count < MOST_NAMES && count < text->profile->flat_count && names[count].self_ns > 0 &&
           (count == 0 || lw_costs_share(&text->costs, names[count].self_ns) >= SMALLEST_SHARE))
        count++;
    if (!names_add_something(text, outline, count))
        return;
    lw_table_add_heading(table, "By self time");
    for (size_t i = 0; i < count; i++)
        fill_share(add_scope(table, &names[i]), &text->costs, names[i].self_ns);
}

/* A phase is a scope too. With no other scopes, the tree would only repeat the phases' table. */
static bool repeats_phases(const struct lapwing_profile *profile)
{
    if (profile->scope_count != profile->phase_count)
        return false;
    for (size_t i = 0; i < profile->scope_count; i++) {
        const struct lw_scope *scope = &profile->scopes[i];
        if (scope->depth > 0 || scope->open > 0 ||
            strcmp(scope->name, profile->phases[i].name) != 0)
            return false;
    }
    return true;
}

void lw_text_scopes(struct lw_text *text)
{
    if (text->profile->scope_count == 0 || repeats_phases(text->profile))
        return;
    struct lw_outline outline;
    if (!lw_outline_choose(text->profile, &text->costs, &outline)) {
        lw_writer_fail(&text->page.writer, LAPWING_ERROR_MEMORY);
        return;
    }
    struct lw_table table;
    size_t most_rows = 1 + outline.row_count + 1 + MOST_NAMES;
    if (!lw_table_begin(&table, &text->page, columns, COLUMN_COUNT, most_rows))
        return;
    add_tree(text, &outline, &table);
    add_names(text, &outline, &table);
    lw_table_end(&table);
    text->abridged |= outline.folded > 0;
}
