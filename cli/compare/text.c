/* The comparison as text, Markdown or a page's text: the verdict first, and then the details. */
#include "cli/compare/text.h"

#include "api/terminal.h"
#include "cli/html/document.h"
#include "render/document/table.h"

#include <stdlib.h>

enum {
    MOST_ROWS = 20,
    MOST_CALL_ROWS = 10
};

static void print_causes(struct cli_text *text)
{
    const struct cli_comparison *comparison = text->comparison;
    if (comparison->cause_count == 0)
        return;
    bool grew = comparison->causes->change_ns > 0;
    cli_text_title(&text->page, grew ? "Where self time was added" : "Where self time was saved");
    for (size_t i = 0; i < comparison->cause_count; i++) {
        const struct cli_cause *cause = &comparison->causes[i];
        char words[160];
        snprintf(words, sizeof words, "%s%s (%s), %s of it", grew ? "+" : "",
                 lw_units_time(cause->change_ns).text,
                 cause->values[CLI_BASE] > 0
                     ? cli_words_change(cause->values[CLI_NEW] / cause->values[CLI_BASE]).text
                     : "new",
                 lw_units_share(cause->share).text);
        cli_text_begin_item(&text->page);
        lw_page_term(&text->page, cli_label_of_text(cause->name).text);
        if (cause->is_first_call)
            lw_page_own_words(&text->page, "in its first call");
        lw_page_own_words(&text->page, words);
        lw_page_end_line(&text->page);
    }
}

static void print_warnings(struct cli_text *text)
{
    if (text->comparison->warning_count)
        cli_text_title(&text->page, "Notes");
    cli_text_messages(text, text->comparison->warnings, text->comparison->warning_count);
}

enum column {
    BASE,
    NEW,
    CHANGE,
    INTERVAL,
    VERDICT,
    COUNT,
    COLUMNS
};

static const char *fate_of(const struct cli_row *row)
{
    if (row->fails)
        return ", fails";
    if (row->role == CLI_ROLE_IGNORED)
        return ", ignored";
    return row->allowance > 0 && cli_row_harm(row).low > row->own_limit ? ", allowed" : "";
}

/* Runs are given in all, and calls for one repeat, as their time is. */
static double count_of(const struct cli_row *row, int side)
{
    bool of_runs = row->kind == CLI_ROW_PROGRAM || row->kind == CLI_ROW_PHASE;
    return of_runs ? row->sides[side].count : cli_mean_count(&row->sides[side]);
}

/* A column of counts appears only where they differ. */
static void fill_row(struct lw_row *line, const struct cli_row *row)
{
    for (int side = 0; side < CLI_SIDES; side++) {
        struct lw_cell *cell = &line->cells[BASE + side];
        cell->figure = cli_words_amount(row, row->sides[side].value);
        if (row->sides[side].estimated)
            *cell = (struct lw_cell){cell->figure, 0, "~", "an estimate, as in the report"};
        else if (row->first_is_apart)
            *cell = (struct lw_cell){cell->figure, 0, "*",
                                     "as if the first call had been like the rest"};
    }
    const char *reason = row->untested ? row->untested->text : NULL;
    line->cells[CHANGE] = lw_cell_of(cli_words_change(row->ratio.ratio), reason);
    line->cells[INTERVAL] = lw_cell_of(cli_words_interval(row->ratio), reason);
    if (!row->untested && row->sides[CLI_BASE].value == 0 && row->sides[CLI_NEW].value != 0)
        line->cells[CHANGE] = line->cells[INTERVAL] =
            lw_cell_of((struct lw_quantity){"?", 0}, "the base is 0");
    struct lw_quantity *verdict = &line->cells[VERDICT].figure, *count = &line->cells[COUNT].figure;
    if (!row->untested)
        snprintf(verdict->text, sizeof verdict->text, "%s%s", cli_words_verdict(row), fate_of(row));
    else if (cli_row_is_incomparable(row))
        snprintf(verdict->text, sizeof verdict->text, "not comparable");
    double counts[CLI_SIDES] = {count_of(row, CLI_BASE), count_of(row, CLI_NEW)};
    if (row->kind != CLI_ROW_MEMORY && row->kind != CLI_ROW_P99 &&
        counts[CLI_BASE] != counts[CLI_NEW])
        snprintf(count->text, sizeof count->text, "%.13s to %.13s",
                 lw_units_value(counts[CLI_BASE]).text, lw_units_value(counts[CLI_NEW]).text);
    line->style = row->fails ? LW_STYLE_FAILURE : LW_STYLE_PLAIN;
}

static void print_table(struct cli_text *text, const char *title, const char *counted,
                        cli_row_test *wanted)
{
    size_t count = cli_text_choose(text, wanted);
    if (count == 0)
        return;
    size_t shown = cli_text_shown(
        text, count, cli_row_is_of_calls(text->chosen[0]) ? MOST_CALL_ROWS : MOST_ROWS);
    if (text->chosen[0]->kind != CLI_ROW_SCOPE && text->chosen[0]->kind != CLI_ROW_KERNEL)
        cli_text_restore_order(text, shown);
    const struct lw_column columns[COLUMNS] = {{"base", 2, false},    {"new", 3, false},
                                               {"change", 6, false},  {"interval", 4, false},
                                               {"verdict", 5, false}, {counted, 1, false}};
    struct cli_label labels[MOST_ROWS];
    struct lw_table table;
    if (!lw_table_begin(&table, &text->page, columns, COLUMNS, MOST_ROWS + 3))
        return;
    lw_table_add_heading(&table, title);
    for (size_t i = 0; i < shown; i++) {
        labels[i] = cli_label_of_row(text->comparison, text->chosen[i]);
        fill_row(lw_table_add_row(&table, labels[i].text), text->chosen[i]);
    }
    if (count > shown)
        lw_table_add_more(&table, count - shown);
    lw_table_end(&table);
}

static bool is_time(const struct cli_comparison *comparison, const struct cli_row *row)
{
    (void)comparison;
    return row->kind <= CLI_ROW_DEVICE && cli_row_is_in_both(row);
}

static bool is_major_kernel(const struct cli_comparison *comparison, const struct cli_row *row)
{
    (void)comparison;
    return row->kind == CLI_ROW_KERNEL && cli_row_is_in_both(row) && !row->is_minor;
}

static bool is_memory(const struct cli_comparison *comparison, const struct cli_row *row)
{
    (void)comparison;
    return row->kind == CLI_ROW_MEMORY && cli_row_is_in_both(row);
}

static bool is_stat(const struct cli_comparison *comparison, const struct cli_row *row)
{
    (void)comparison;
    return (row->kind == CLI_ROW_DURATIONS || cli_row_is_plain(row)) && !row->is_of_tokens &&
           cli_row_is_in_both(row);
}

static bool is_of_tokens(const struct cli_comparison *comparison, const struct cli_row *row)
{
    (void)comparison;
    return row->is_of_tokens && cli_row_is_in_both(row);
}

static bool is_of_calls(const struct cli_comparison *comparison, const struct cli_row *row)
{
    (void)comparison;
    return cli_row_is_of_calls(row) && cli_row_is_in_both(row) && !row->is_minor &&
           !row->is_of_tokens;
}

static bool is_major_scope(const struct cli_comparison *comparison, const struct cli_row *row)
{
    (void)comparison;
    return row->kind == CLI_ROW_SCOPE && cli_row_is_in_both(row) && !row->is_minor;
}

/* A scope stands for all those under it. */
static bool is_only_in(const struct cli_comparison *comparison, const struct cli_row *row, int side)
{
    const struct cli_row *parent = cli_row_parent(comparison, row);
    return row->kind >= CLI_ROW_PHASE && row->kind <= CLI_ROW_SCOPE && cli_row_is_in(row, side) &&
           !cli_row_is_in(row, !side) &&
           (!parent || cli_row_is_in(parent, !side) || !cli_row_is_in(parent, side));
}

static bool is_added(const struct cli_comparison *comparison, const struct cli_row *row)
{
    return is_only_in(comparison, row, CLI_NEW);
}

static bool is_removed(const struct cli_comparison *comparison, const struct cli_row *row)
{
    return is_only_in(comparison, row, CLI_BASE);
}

static void print_unmatched(struct cli_text *text, const char *title, cli_row_test *wanted)
{
    static const char *const kinds[] = {
        [CLI_ROW_PHASE] = "phase", [CLI_ROW_DEVICE] = "figure",   [CLI_ROW_DURATIONS] = "stat",
        [CLI_ROW_VALUES] = "stat", [CLI_ROW_COUNTER] = "counter", [CLI_ROW_SCOPE] = "scope"};
    size_t count = cli_text_choose(text, wanted),
           shown = cli_text_shown(text, count, CLI_MOST_LISTED);
    if (count)
        cli_text_title(&text->page, title);
    for (size_t i = 0; i < shown; i++) {
        const struct cli_row *row = text->chosen[i];
        cli_text_begin_item(&text->page);
        lw_page_words(&text->page,
                      row->kind == CLI_ROW_KERNEL ? cli_words_work(row) : kinds[row->kind]);
        lw_page_term(&text->page, cli_label_of_row(text->comparison, row).text);
        lw_page_termf(&text->page, "(%s)", cli_words_amount(row, cli_text_weight(row)).text);
        lw_page_end_line(&text->page);
    }
    cli_text_end_list(&text->page, count - shown);
}

static void print_settings(struct cli_text *text)
{
    const struct cli_comparison *comparison = text->comparison;
    struct lw_page *page = &text->page;
    size_t shown = cli_text_shown(text, comparison->setting_count, CLI_MOST_LISTED);
    if (shown)
        cli_text_title(page, "What else differs");
    for (size_t i = 0; i < shown; i++) {
        const struct cli_difference *setting = &comparison->settings[i];
        cli_text_begin_item(page);
        lw_page_term(page, cli_label_of_text(setting->key).text);
        for (int side = 0; side < CLI_SIDES; side++) {
            lw_page_words(page, side == CLI_BASE ? "was" : "and is now");
            const char *value = setting->values[side];
            lw_page_term(page, value ? cli_label_of_text(value).text : "not given");
        }
        lw_page_end_line(page);
    }
    cli_text_end_list(page, comparison->setting_count - shown);
}

/* Only a page has room for what is the same. */
static void print_shared_settings(struct cli_text *text)
{
    const struct cli_comparison *comparison = text->comparison;
    if (!text->page.html || comparison->shared_count == 0)
        return;
    cli_text_title(&text->page, "On both sides");
    for (size_t i = 0; i < comparison->shared_count; i++)
        cli_html_pair(&text->page, comparison->shared[i].key,
                      comparison->shared[i].values[CLI_BASE]);
    lw_page_end_line(&text->page);
}

static void print_footer(struct cli_text *text)
{
    struct lw_page *page = &text->page;
    lw_page_end_line(page);
    lw_page_style(page, LW_STYLE_FAINT);
    lw_page_words(page, "Compared");
    lw_page_term(page, cli_label_of_side(text->comparison, CLI_NEW).text);
    lw_page_words(page, "with the base");
    lw_page_term(page, cli_label_of_side(text->comparison, CLI_BASE).text);
    lw_page_put(page, ".");
    if (text->comparison->tested)
        lw_page_words(page, text->comparison->rules->count
                                ? "The judged rows' intervals hold together at 95%."
                                : "The intervals hold together at 95%.");
    if (text->abridged)
        lw_page_words(page, "The JSON format has every row.");
    lw_page_end_line(page);
}

static void print_details(struct cli_text *text)
{
    struct lw_page *page = &text->page;
    if (page->markdown)
        lw_write_text(&page->out, "\n<details>\n<summary>Details</summary>\n");
    page->in_list = false;
    if (page->html)
        cli_html_section(page, "stats", "Figures");
    print_table(text, "Time", "runs", is_time);
    print_table(text, "Tokens", "runs", is_of_tokens);
    print_table(text, "Kernels and copies, by total time", "runs", is_major_kernel);
    print_table(text, "Memory", "runs", is_memory);
    print_table(text, "Stats and counters, by mean", "samples", is_stat);
    print_table(text, "Scopes, by self time", "calls", is_major_scope);
    print_table(text, "Calls", "calls", is_of_calls);
    print_unmatched(text, "Added", is_added);
    print_unmatched(text, "Removed", is_removed);
    if (page->html)
        cli_html_section(page, "machine", "Machine and settings");
    print_settings(text);
    print_shared_settings(text);
    print_footer(text);
    if (page->markdown)
        lw_write_text(&page->out, "\n</details>\n");
}

static int print_comparison(struct cli_text *text)
{
    struct lw_page *page = &text->page;
    text->chosen = (const struct cli_row **)calloc(text->comparison->row_count + 1,
                                                   sizeof(const struct cli_row *));
    if (!text->chosen)
        return LAPWING_ERROR_MEMORY;
    cli_text_verdict(text);
    print_causes(text);
    cli_text_function_changes(text);
    print_warnings(text);
    if (text->comparison->row_count)
        print_details(text);
    free((void *)text->chosen);
    if (!page->html)
        return lw_buffer_finish(&page->out);
    cli_html_data(page, "comparison", cli_comparison_write_page_data, text->comparison);
    return cli_html_end(page);
}

int cli_comparison_print_text(const struct cli_comparison *comparison, FILE *stream)
{
    struct cli_text text = {.comparison = comparison};
    struct lw_render_options options = lw_render_options_for(stream);
    lw_page_init(&text.page, stream, options.width, options.color);
    return print_comparison(&text);
}

int cli_comparison_print_markdown(const struct cli_comparison *comparison, FILE *stream)
{
    struct cli_text text = {.comparison = comparison};
    lw_page_init_markdown(&text.page, stream);
    return print_comparison(&text);
}

int cli_comparison_print_html(const struct cli_comparison *comparison, FILE *stream)
{
    struct cli_text text = {.comparison = comparison};
    char subject[2 * sizeof(struct cli_label) + sizeof " against "];
    snprintf(subject, sizeof subject, "%s against %s", cli_label_of_side(comparison, CLI_NEW).text,
             cli_label_of_side(comparison, CLI_BASE).text);
    cli_html_begin(&text.page, stream, "comparison", subject);
    cli_html_section(&text.page, "summary", NULL);
    return print_comparison(&text);
}
