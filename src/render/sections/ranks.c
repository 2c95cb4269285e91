/* The tables of each path over the ranks, and of each process. */
#include "render/sections/sections.h"

#include "render/data/fields.h"
#include "render/data/reasons.h"

#include <inttypes.h>
#include <stdlib.h>

static struct lw_quantity identifier(int64_t number)
{
    struct lw_quantity quantity = {0};
    snprintf(quantity.text, sizeof quantity.text, "%" PRId64, number);
    return quantity;
}

enum {
    RANKS,
    MIN,
    MEAN,
    MAX,
    EXCESS,
    SLOWEST,
    RANK_COLUMNS
};

static void fill_path(struct lw_cell *cells, const struct lw_scope *scope)
{
    const struct lw_over_ranks *over = &scope->ranks;
    cells[RANKS].figure = lw_units_count(over->count);
    if (!over->count)
        return;
    cells[MIN].figure = lw_units_time(over->min_ns);
    cells[MEAN].figure = lw_units_time(over->mean_ns);
    cells[MAX].figure = lw_units_time(over->max_ns);
    if (lw_scope_is_adjusted(scope)) {
        cells[MEAN].mark = "~";
        cells[MEAN].note = LW_ADJUSTED_NOTE(scope);
    } else if (scope->open || scope->time.estimated) {
        cells[MEAN].mark = scope->time.estimated ? "~" : "≥";
        cells[MEAN].note = scope->time.estimated ? LW_SAMPLED_NOTE : "the row includes open calls";
    }
    if (over->mean_ns > 0) {
        double ratio = over->max_ns / over->mean_ns;
        cells[EXCESS].figure = lw_units_change(ratio, lw_units_wants_factor(ratio));
    }
    cells[SLOWEST].figure = identifier(over->slowest);
}

void lw_print_ranks(struct lw_report *report)
{
    static const struct lw_column columns[RANK_COLUMNS] = {
        [RANKS] = {"ranks", 3, false},     [MIN] = {"min", 2, false},
        [MEAN] = {"mean", 4, false},       [MAX] = {"max", 6, false},
        [EXCESS] = {"max/mean", 1, false}, [SLOWEST] = {"slowest", 5, false}};
    const struct lapwing_profile *profile = report->profile;
    const struct lw_outline *outline = &report->view.outline;
    bool alone = report->asked->view == LAPWING_VIEW_RANKS;
    struct lw_table table;
    if (profile->rank_count < (alone ? 1 : 2) || !profile->scope_count ||
        !lw_table_begin(&table, &report->page, columns, RANK_COLUMNS, SIZE_MAX))
        return;
    char title[64];
    snprintf(title, sizeof title, "Total time, over %zu rank%s", profile->rank_count,
             lw_plural(profile->rank_count));
    lw_table_add_heading(&table, title);
    /* Beside the GPUs' tables, a summary has room only for a step and its parts. */
    bool is_brief = !alone && profile->work_count && !report->page.html;
    for (size_t i = 0; i < outline->row_count; i++) {
        const struct lw_outline_row *place = &outline->rows[i];
        if ((report->asked->depth && place->depth >= (uint32_t)report->asked->depth) ||
            (is_brief && place->depth > 1))
            continue;
        struct lw_row *row = place->scope == LW_NO_INDEX
                                 ? lw_table_add_more(&table, place->folded)
                                 : lw_table_add_row(&table, profile->scopes[place->scope].name);
        if (place->scope != LW_NO_INDEX)
            fill_path(row->cells, &profile->scopes[place->scope]);
        lw_row_draw_guides(row, place, outline->deepest, report->page.width);
    }
    report->filtered += alone ? outline->filtered : 0;
    lw_table_end(&table);
}

enum {
    RANK,
    PID,
    STATE,
    WALL,
    CPU,
    PEAK,
    IN_SCOPES,
    PROCESS_COLUMNS
};

static void mark_lower_bound(struct lw_cell *cell, bool is_lower_bound)
{
    if (is_lower_bound)
        *cell = (struct lw_cell){.figure = cell->figure, .mark = "≥", .note = LW_UNSEEN_END_NOTE};
}

static void add_process(struct lw_table *table, const struct lw_process *process, bool names_host)
{
    struct lw_row *row =
        lw_table_add_candidate_row(table, process->command, names_host ? process->host : NULL);
    struct lw_cell *cells = row->cells;
    if (process->rank >= 0)
        cells[RANK].figure = identifier(process->rank);
    cells[PID].figure = identifier(process->pid);
    if (process->members > 1)
        snprintf(cells[PID].figure.text, sizeof cells[PID].figure.text, "%.20s forks",
                 lw_units_count(process->members).text);
    if (process->state != LW_PROCESS_EXITED || process->exit_status > 0)
        snprintf(cells[STATE].figure.text, sizeof cells[STATE].figure.text, "%s",
                 process->exit_status > 0 ? "failed" : lw_process_states[process->state]);
    cells[WALL] = lw_cell_of(lw_units_time(process->wall_ns), LW_PROCESS_WALL_REASON);
    if (!lw_process_is_imported(process)) {
        cells[CPU] = lw_cell_of(lw_units_time(process->cpu_ns), LW_PROCESS_CPU_REASON);
        cells[PEAK] = lw_cell_of(lw_units_bytes(process->peak_rss), LW_PROCESS_PEAK_REASON);
    }
    mark_lower_bound(&cells[WALL], process->wall_is_lower_bound);
    mark_lower_bound(&cells[CPU], process->cpu_is_lower_bound);
    mark_lower_bound(&cells[PEAK], process->peak_is_lower_bound);
    if (!process->costliest)
        return;
    cells[IN_SCOPES].figure = lw_units_time(process->scopes_ns);
    row = lw_table_add_row(table, process->costliest);
    lw_row_set_branch(row, true);
    row->style = LW_STYLE_FAINT;
    row->cells[IN_SCOPES].figure = lw_units_time(process->costliest_ns);
}

void lw_print_processes(struct lw_report *report)
{
    static const struct lw_column columns[PROCESS_COLUMNS] = {
        [RANK] = {"rank", 7, false},
        [PID] = {"pid", 5, false},
        [STATE] = {"state", 4, false},
        [WALL] = {"wall", 3, false},
        [CPU] = {"CPU", 2, false},
        [PEAK] = {"peak RSS", 1, false},
        [IN_SCOPES] = {"in scopes", 6, false}};
    const struct lapwing_profile *profile = report->profile;
    bool has_several_hosts = false;
    for (size_t i = 0; i < profile->process_count; i++)
        has_several_hosts |= profile->processes[i].host != profile->processes[0].host;
    struct lw_ranked *sorted = lw_processes_by_rank(profile);
    struct lw_table table;
    if (!sorted) {
        lw_buffer_fail(&report->page.out, LAPWING_ERROR_MEMORY);
    } else if (profile->process_count &&
               lw_table_begin(&table, &report->page, columns, PROCESS_COLUMNS, SIZE_MAX)) {
        lw_table_add_heading(&table, "Processes, and their costliest scopes");
        for (size_t i = 0; i < profile->process_count; i++)
            add_process(&table, &profile->processes[sorted[i].index], has_several_hosts);
        lw_table_end(&table);
    }
    free(sorted);
}
