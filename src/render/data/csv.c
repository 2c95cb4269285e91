/* One table as CSV: RFC 4180, with lines that end in a line feed. */
#include "render/render.h"

#include "render/data/barrier_fields.h"
#include "render/data/csv.h"
#include "render/data/rank_fields.h"
#include "render/data/trial_fields.h"
#include "render/document/display.h"

#include <stdlib.h>

struct csv {
    struct lw_buffer out;
    const struct lapwing_profile *profile;
    const lapwing_report_options *asked;
    struct lw_view view;
    bool has_titles;
    struct lw_fields row;
};

static bool starts_formula(const char *text)
{
    static const char *const signs[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
    text += strspn(text, " \"");
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        if (*text == *signs[i] && strncmp(text, signs[i], strlen(signs[i])) == 0)
            return true;
    }
    return false;
}

/* An apostrophe makes a spreadsheet take a cell as text. Where the decimal mark is a comma, one
 * splits lines at semicolons instead, so a cell may also start after each of those. */
void lw_csv_write_inside_quotes(struct lw_buffer *out, const char *text, bool starts_cell)
{
    struct lw_glyph glyph;
    for (; *text; text += glyph.size) {
        glyph = lw_glyph_at(text);
        if (starts_cell && starts_formula(text))
            lw_write_char(out, '\'');
        if (*text == '"')
            lw_write_char(out, '"');
        lw_glyph_write(out, text, &glyph);
        starts_cell = *text == ';';
    }
}

static void write_names(struct lw_buffer *out, const char *const *names, size_t count)
{
    lw_write_char(out, '"');
    for (size_t i = 0; i < count; i++) {
        lw_write_text(out, i > 0 ? " > " : "");
        lw_csv_write_inside_quotes(out, names[i], i == 0);
    }
    lw_write_text(out, "\",");
}

static void write_reasons(struct lw_buffer *out, const struct lw_fields *row)
{
    bool any = false;
    for (const struct lw_field *field = row->list; field < row->list + row->count; field++) {
        if (field->type != LW_FIELD_NONE || !field->text)
            continue;
        lw_write_text(out, any ? "; " : "\"");
        lw_write_text(out, field->key);
        lw_write_text(out, ": ");
        lw_csv_write_inside_quotes(out, field->text, false);
        any = true;
    }
    lw_write_text(out, any ? "\"" : "");
}

/* A table's first row is one of blanks, and gives only the titles: so an empty table has them. */
static void end_row(struct csv *csv)
{
    struct lw_buffer *out = &csv->out;
    for (size_t i = 0; i < csv->row.count; i++) {
        const struct lw_field *field = &csv->row.list[i];
        if (csv->has_titles && field->type == LW_FIELD_TEXT) {
            write_names(out, &field->text, 1);
            continue;
        }
        if (csv->has_titles)
            lw_field_write_figure(out, field);
        else
            lw_write_text(out, field->key);
        lw_write_char(out, ',');
    }
    if (csv->has_titles)
        write_reasons(out, &csv->row);
    else
        lw_write_text(out, "unknown");
    lw_write_char(out, '\n');
    csv->has_titles = true;
    csv->row.count = 0;
}

static const struct lw_scope blank_scope;
static const struct lw_cost blank_cost = {.scope = &blank_scope};

static void add_scope(struct csv *csv, const struct lw_cost *cost, double share_ns)
{
    lw_fields_of_scope(&csv->row, cost->scope);
    if (csv->asked->view == LAPWING_VIEW_FLAT)
        lw_fields_text(&csv->row, "candidate", cost->scope->candidate);
    lw_fields_share(&csv->row, "share", lw_costs_share(&csv->view.costs, share_ns));
    end_row(csv);
}

static void add_path(struct csv *csv, const struct lw_cost *cost)
{
    lw_fields_count(&csv->row, "depth", cost->scope->depth);
    if (csv->asked->view == LAPWING_VIEW_SUMS) {
        lw_fields_of_sum(&csv->row, &csv->view.sum_costs, cost);
        end_row(csv);
    } else if (csv->asked->view == LAPWING_VIEW_RANKS) {
        lw_fields_text(&csv->row, "name", cost->scope->name);
        lw_fields_over_ranks(&csv->row, &cost->scope->ranks);
        lw_fields_flag(&csv->row, "estimated",
                       cost->scope->time.estimated || cost->scope->stretched_ns > 0);
        end_row(csv);
    } else {
        add_scope(csv, cost, cost->total_ns);
    }
}

static void write_tree(struct csv *csv)
{
    struct lw_scope_tree tree = lw_view_tree(&csv->view, csv->profile, csv->asked);
    lw_write_text(&csv->out, "path,");
    add_path(csv, &blank_cost);
    for (size_t i = 0; i < tree.outline->row_count && csv->out.status == 0; i++) {
        uint32_t scope = tree.outline->rows[i].scope;
        if (scope == LW_NO_INDEX)
            continue;
        const char *names[LW_LONGEST_PATH];
        size_t length = lw_path_names(tree.scopes, scope, names);
        write_names(&csv->out, names, length);
        add_path(csv, &tree.costs->paths[scope]);
    }
}

static void write_flat(struct csv *csv)
{
    const struct lw_group *all = csv->view.groups.list;
    add_scope(csv, &blank_cost, 0);
    for (size_t i = 0; i < all->member_count; i++) {
        const struct lw_cost *cost = &csv->view.costs.names[all->members[i].index];
        add_scope(csv, cost, cost->self_ns);
    }
}

static void add_member(struct csv *csv, const struct lw_group *group, const struct lw_cost *member)
{
    lw_fields_text(&csv->row, "group", group->name);
    lw_fields_of_member(&csv->row, &csv->view.groups.costs, group, member);
    end_row(csv);
}

static void write_groups(struct csv *csv)
{
    const struct lw_groups *groups = &csv->view.groups;
    add_member(csv, groups->list, &blank_cost);
    for (const struct lw_group *group = groups->list; group < groups->list + groups->count;
         group++) {
        for (size_t i = 0; i < group->member_count; i++)
            add_member(csv, group, &groups->costs.names[group->members[i].index]);
    }
}

static void add_samples(struct csv *csv, const struct lw_stat *stat,
                        const struct lw_stat_thread *thread, int64_t pid)
{
    lw_fields_of_stat(&csv->row, stat);
    if (thread) {
        lw_fields_count(&csv->row, "pid", (uint64_t)pid);
        lw_fields_of_thread(&csv->row, thread);
    }
    lw_fields_of_samples(&csv->row, stat, thread);
    if (!thread)
        lw_fields_count(&csv->row, "open", stat->open);
    end_row(csv);
}

static void write_stats(struct csv *csv)
{
    const struct lapwing_profile *profile = csv->profile;
    bool per_thread = csv->asked->per_thread;
    add_samples(csv, &(struct lw_stat){0}, per_thread ? &(struct lw_stat_thread){0} : NULL, 0);
    for (size_t at = 0; at < profile->stat_count; at++) {
        const struct lw_stat *stat = &profile->stats[at];
        if (!lw_view_has_stat(csv->asked, stat))
            continue;
        if (!per_thread)
            add_samples(csv, stat, NULL, 0);
        for (size_t i = 0; per_thread && i < stat->thread_count; i++) {
            const struct lw_stat_thread *thread = &stat->threads[i];
            add_samples(csv, stat, thread, profile->processes[thread->process].pid);
        }
    }
}

static void write_phases(struct csv *csv)
{
    lw_fields_of_phase(&csv->row, &(struct lw_phase){0});
    end_row(csv);
    for (size_t i = 0; i < csv->profile->phase_count; i++) {
        lw_fields_of_phase(&csv->row, &csv->profile->phases[i]);
        end_row(csv);
    }
}

static void write_counters(struct csv *csv)
{
    lw_fields_of_counter(&csv->row, &(struct lw_counter){0});
    end_row(csv);
    for (size_t i = 0; i < csv->profile->counter_count; i++) {
        lw_fields_of_counter(&csv->row, &csv->profile->counters[i]);
        end_row(csv);
    }
}

static void add_candidate(struct csv *csv, const struct lw_trial *trial, size_t index)
{
    lw_fields_text(&csv->row, "benchmark", trial->name);
    lw_fields_of_candidate(&csv->row, &trial->candidates[index]);
    lw_fields_of_ratio(&csv->row, trial, &trial->candidates[index]);
    lw_fields_of_failures(&csv->row, &trial->candidates[index]);
    end_row(csv);
}

static void write_trials(struct csv *csv)
{
    add_candidate(csv, &(struct lw_trial){.candidates = &(struct lw_candidate){0}}, 0);
    for (size_t at = 0; at < csv->profile->trial_count; at++)
        for (size_t i = 0; i < csv->profile->trials[at].candidate_count; i++)
            add_candidate(csv, &csv->profile->trials[at], i);
}

static void add_barrier(struct csv *csv, const struct lw_barrier *barrier)
{
    if (!csv->asked->worst) {
        lw_fields_of_barrier(&csv->row, barrier);
        end_row(csv);
        return;
    }
    for (size_t i = 0; i < lw_view_participants(csv->asked, barrier, 0); i++) {
        lw_fields_of_barrier_name(&csv->row, barrier);
        lw_fields_of_participant(&csv->row, barrier, &barrier->participants[i]);
        end_row(csv);
    }
}

static void write_barriers(struct csv *csv)
{
    add_barrier(csv, &(struct lw_barrier){.participants = &(struct lw_barrier_participant){0},
                                          .participant_count = 1});
    for (size_t i = 0; i < csv->profile->barrier_count; i++) {
        if (lw_view_has_barrier(csv->asked, &csv->profile->barriers[i]))
            add_barrier(csv, &csv->profile->barriers[i]);
    }
}

static void add_process(struct csv *csv, const struct lw_process *process)
{
    lw_fields_of_process_identity(&csv->row, process);
    lw_fields_of_process_costs(&csv->row, process);
    end_row(csv);
}

static void write_processes(struct csv *csv)
{
    struct lw_ranked *sorted = lw_processes_by_rank(csv->profile);
    if (!sorted)
        lw_buffer_fail(&csv->out, LAPWING_ERROR_MEMORY);
    add_process(csv, &(struct lw_process){0});
    for (size_t i = 0; sorted && i < csv->profile->process_count; i++)
        add_process(csv, &csv->profile->processes[sorted[i].index]);
    free(sorted);
}

static void write_summary(struct csv *csv)
{
    lw_csv_write_summary(&csv->out, csv->profile);
}

int lw_render_csv(const struct lapwing_profile *profile, const struct lw_render_options *options,
                  FILE *stream)
{
    static void (*const tables[])(struct csv *) = {
        [LAPWING_VIEW_DEFAULT] = write_tree,      [LAPWING_VIEW_TREE] = write_tree,
        [LAPWING_VIEW_FLAT] = write_flat,         [LAPWING_VIEW_SUMS] = write_tree,
        [LAPWING_VIEW_GROUPS] = write_groups,     [LAPWING_VIEW_STATS] = write_stats,
        [LAPWING_VIEW_PHASES] = write_phases,     [LAPWING_VIEW_COUNTERS] = write_counters,
        [LAPWING_VIEW_BENCHMARKS] = write_trials, [LAPWING_VIEW_SUMMARY] = write_summary,
        [LAPWING_VIEW_RANKS] = write_tree,        [LAPWING_VIEW_PROCESSES] = write_processes,
        [LAPWING_VIEW_BARRIERS] = write_barriers,
    };
    struct csv csv = {.profile = profile, .asked = &options->asked};
    lw_buffer_init(&csv.out, stream);
    if (lw_view_compute(profile, csv.asked, false, &csv.view))
        tables[csv.asked->view](&csv);
    else
        lw_buffer_fail(&csv.out, LAPWING_ERROR_MEMORY);
    lw_view_free(&csv.view);
    return lw_buffer_finish(&csv.out);
}
