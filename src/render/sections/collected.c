/* The short table of what a benchmark's commands recorded. */
#include "base/array.h"
#include "base/index.h"
#include "profile/collected_key.h"
#include "render/sections/sections.h"
#include "stats/estimate.h"

#include <stdlib.h>

enum {
    MOST_ROWS = 10,
    MOST_CANDIDATES = LW_TABLE_MOST_COLUMNS - 1
};

enum group {
    PHASES,
    SCOPES,
    STATS,
    GROUPS
};

/* One phase, path or stat, in each candidate that has it. */
struct line {
    const struct lw_collected *row; /* The first of those. */
    const char *owner;              /* Its set or its caller, or null. */
    double medians[MOST_CANDIDATES];
    double weight;
    size_t order;
};

struct lines {
    struct line *list;
    size_t count;
    struct lw_index by_key;
};

static const struct lw_column columns[LW_TABLE_MOST_COLUMNS] = {
    {"figure", 10, false}, {"1st", 12, false}, {"2nd", 11, false}, {"3rd", 9, false},
    {"4th", 8, false},     {"5th", 7, false},  {"6th", 6, false},  {"7th", 5, false},
    {"8th", 4, false},     {"9th", 3, false},  {"10th", 2, false}, {"11th", 1, false}};

static enum group group_of(const struct lw_collected *row)
{
    if (row->kind == LW_COLLECTED_PHASE)
        return PHASES;
    return row->kind == LW_COLLECTED_SCOPE ? SCOPES : STATS;
}

/* The rounds in which anything was kept, or SIZE_MAX if memory runs out. */
static size_t count_kept_rounds(const struct lw_candidate *candidate)
{
    struct lw_index rounds = {0};
    bool ok = true;
    for (size_t i = 0; i < candidate->collected_count; i++) {
        struct lw_repeats runs = candidate->collected[i].runs;
        for (size_t at = 0; ok && at < runs.count; at++)
            ok = lw_index_get_or_put(&rounds, runs.list[at].round, 0) != UINT32_MAX;
    }
    size_t count = ok ? rounds.count : SIZE_MAX;
    lw_index_free(&rounds);
    return count;
}

static double figure_of(const struct lw_collected *row, const struct lw_calls *calls)
{
    if (group_of(row) == STATS)
        return calls->total / calls->count;
    return row->kind == LW_COLLECTED_SCOPE ? calls->self : calls->total;
}

/* A run without a scope or a phase spent no time in it. Returns false if memory runs out. */
static bool find_median(const struct lw_collected *row, size_t kept_rounds, double *median)
{
    size_t absent =
        group_of(row) == STATS || kept_rounds < row->runs.count ? 0 : kept_rounds - row->runs.count;
    if (absent > row->runs.count) {
        *median = 0;
        return true;
    }
    double *values = calloc(absent + row->runs.count + 1, sizeof *values);
    size_t count = absent;
    for (size_t i = 0; values && i < row->runs.count; i++) {
        values[count] = figure_of(row, &row->runs.list[i].calls);
        count += isfinite(values[count]) != 0;
    }
    bool ok = values && lw_quantile(values, count, 0.5, median);
    free(values);
    return ok;
}

static struct line *place_line(struct lines *lines, uint64_t key,
                               const struct lw_candidate *candidate, const struct lw_collected *row)
{
    uint32_t at = lw_index_get_or_put(&lines->by_key, key, lines->count);
    if (at != lines->count)
        return at == UINT32_MAX ? NULL : &lines->list[at];
    struct line *line = LW_PUSH(lines->list, lines->count);
    if (!line)
        return NULL;
    *line = (struct line){.row = row, .owner = *row->set ? row->set : NULL, .order = at};
    if (row->parent != LW_NO_INDEX)
        line->owner = candidate->collected[row->parent].name;
    for (size_t i = 0; i < MOST_CANDIDATES; i++)
        line->medians[i] = NAN;
    return line;
}

static bool add_candidate(struct lines *lines, const struct lw_candidate *candidate, size_t column)
{
    size_t kept_rounds = count_kept_rounds(candidate);
    uint64_t *keys = calloc(candidate->collected_count + 1, sizeof *keys);
    bool ok = keys && kept_rounds != SIZE_MAX;
    for (size_t i = 0; ok && i < candidate->collected_count; i++) {
        const struct lw_collected *row = &candidate->collected[i];
        keys[i] = lw_collected_key(
            row->kind, row->parent == LW_NO_INDEX ? NULL : &keys[row->parent], row->name, row->set);
        struct line *line = place_line(lines, keys[i], candidate, row);
        ok = line && find_median(row, kept_rounds, &line->medians[column]);
        if (ok && group_of(row) != STATS)
            line->weight = fmax(line->weight, line->medians[column]);
    }
    free(keys);
    return ok;
}

static int by_group_and_weight(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    if (group_of(a->row) != group_of(b->row))
        return group_of(a->row) < group_of(b->row) ? -1 : 1;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* The groups take a row each in turn, so that one with few leaves its room to the others. */
static void share_rows(const struct lines *lines, size_t rows, size_t shown[static GROUPS])
{
    size_t counts[GROUPS] = {0};
    for (size_t i = 0; i < lines->count; i++)
        counts[group_of(lines->list[i].row)]++;
    for (size_t turn = SCOPES; rows > 0; turn = (turn + 1) % GROUPS) {
        if (shown[turn] < counts[turn]) {
            shown[turn]++;
            rows--;
        }
    }
}

/* A caller is named only where it tells two paths apart. */
static const char *owner_to_show(const struct lines *lines, const struct line *line)
{
    if (line->row->kind != LW_COLLECTED_SCOPE)
        return line->owner;
    for (const struct line *other = lines->list; other < lines->list + lines->count; other++)
        if (other != line && other->row->kind == LW_COLLECTED_SCOPE &&
            strcmp(other->row->name, line->row->name) == 0)
            return line->owner;
    return NULL;
}

static void add_line(struct lw_table *table, const struct lines *lines, const struct line *line)
{
    static const struct lw_quantity figures[GROUPS] = {
        {.text = "phase total"}, {.text = "self time"}, {.text = "mean"}};
    struct lw_cell *cells =
        lw_table_add_candidate_row(table, line->row->name, owner_to_show(lines, line))->cells;
    cells[0].figure = figures[group_of(line->row)];
    for (size_t i = 0; i < MOST_CANDIDATES; i++)
        if (!isnan(line->medians[i]))
            cells[i + 1].figure = lw_collected_is_timed(line->row->kind)
                                      ? lw_units_time(line->medians[i])
                                      : lw_units_value(line->medians[i]);
}

static void print_lines(struct lw_page *page, const struct lines *lines)
{
    size_t rows = lines->count < MOST_ROWS ? lines->count : MOST_ROWS, shown[GROUPS] = {0};
    share_rows(lines, rows, shown);
    struct lw_table table;
    if (!lw_table_begin(&table, page, columns, LW_TABLE_MOST_COLUMNS, rows + 2))
        return;
    lw_table_add_heading(&table, "In the median run");
    for (const struct line *line = lines->list; line < lines->list + lines->count; line++) {
        if (shown[group_of(line->row)] > 0) {
            shown[group_of(line->row)]--;
            add_line(&table, lines, line);
        }
    }
    if (rows < lines->count)
        lw_table_add_more(&table, lines->count - rows);
    lw_table_end(&table);
}

static void print_hint(struct lw_page *page, bool is_only)
{
    lw_page_style(page, LW_STYLE_FAINT);
    lw_page_words(page, is_only ? "The columns are the candidates."
                                : "The columns are the last benchmark's candidates.");
    lw_page_words(page, "To judge them:");
    lw_page_term(page, "lapwing compare DIR");
    lw_page_end_line(page);
}

void lw_print_collected(struct lw_report *report, const struct lw_trial *trial)
{
    struct lines lines = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < trial->candidate_count && i < MOST_CANDIDATES; i++)
        ok = add_candidate(&lines, &trial->candidates[i], i);
    if (!ok) {
        lw_buffer_fail(&report->page.out, LAPWING_ERROR_MEMORY);
    } else if (lines.count) {
        qsort(lines.list, lines.count, sizeof *lines.list, by_group_and_weight);
        print_lines(&report->page, &lines);
        if (trial->candidate_count > 1)
            print_hint(&report->page, report->profile->trial_count == 1);
    }
    free(lines.list);
    lw_index_free(&lines.by_key);
}
