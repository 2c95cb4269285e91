/* The comparison as text, Markdown or a page's text: the verdict first, and every list bounded. */
#include "compare/words.h"

#include "api/terminal.h"
#include "html/document.h"
#include "render/table.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_ROWS = 20,
    MOST_LISTED = 8,
    MOST_FAILURES = 5,
    MOST_MESSAGE_BYTES = 400
};

struct text {
    struct lw_page page;
    const struct cli_comparison *comparison;
    const struct cli_row **chosen; /* Room for every row. */
    bool abridged;
};

typedef bool row_test(const struct cli_comparison *comparison, const struct cli_row *row);

static double weight_of(const struct cli_row *row)
{
    bool is_whole = row->kind == CLI_ROW_SCOPE && !cli_row_is_in_both(row);
    return is_whole ? row->sides[CLI_BASE].total + row->sides[CLI_NEW].total
                    : fabs(cli_row_change(row));
}

static int compare_places(const void *left, const void *right)
{
    const struct cli_row *a = *(const struct cli_row *const *)left;
    const struct cli_row *b = *(const struct cli_row *const *)right;
    return (a > b) - (a < b);
}

static int compare_importance(const void *left, const void *right)
{
    const struct cli_row *a = *(const struct cli_row *const *)left;
    const struct cli_row *b = *(const struct cli_row *const *)right;
    if (a->fails != b->fails)
        return a->fails ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (weight_of(a) != weight_of(b))
        return weight_of(a) > weight_of(b) ? -1 : 1;
    return compare_places(left, right);
}

/* Fills `chosen`, most important first, and returns how many. */
static size_t choose(struct text *text, row_test *wanted)
{
    size_t count = 0;
    for (size_t i = 0; i < text->comparison->row_count; i++)
        if (wanted(text->comparison, &text->comparison->rows[i]))
            text->chosen[count++] = &text->comparison->rows[i];
    qsort((void *)text->chosen, count, sizeof(const struct cli_row *), compare_importance);
    return count;
}

static size_t shown_of(struct text *text, size_t count, size_t most)
{
    text->abridged |= count > most;
    return count > most ? most : count;
}

static void begin_item(struct lw_page *page)
{
    lw_page_begin_item(page);
    if (!page->markdown && !page->html)
        lw_page_move_to(page, 2);
    page->indent = 4;
}

static void end_list(struct lw_page *page, size_t left_out)
{
    if (left_out == 0)
        return;
    begin_item(page);
    lw_page_termf(page, "and %s more", lw_units_count(left_out).text);
    lw_page_end_line(page);
}

static void print_title(struct lw_page *page, const char *title)
{
    lw_page_end_line(page);
    if (page->html)
        lw_page_begin_heading(page);
    else
        lw_page_style(page, LW_STYLE_STRONG);
    lw_page_own_words(page, title);
    lw_page_end_line(page);
}

static void print_failures(struct text *text, const struct cli_row *row)
{
    char words[CLI_SIDES][96], sentence[320];
    for (int side = 0; side < CLI_SIDES; side++) {
        const struct cli_endings *endings = &row->sides[side].endings;
        if (endings->runs > 0)
            snprintf(words[side], sizeof *words, "failed in %.0f of %.0f runs", endings->failed,
                     endings->runs);
        else
            snprintf(words[side], sizeof *words, "kept no statuses");
    }
    snprintf(sentence, sizeof sentence,
             "cannot be compared, as the exit statuses differ: the base %s, and the new one %s.",
             words[CLI_BASE], words[CLI_NEW]);
    lw_page_term(&text->page, cli_label_of_row(text->comparison, row).text);
    lw_page_own_words(&text->page, sentence);
    lw_page_end_line(&text->page);
}

/* "execute is slower: +12.0% (+8.0% to +16.1%), from 10.0 ms to 11.2 ms." */
static void print_change(struct text *text, const struct cli_row *row)
{
    if (row->ends_differently) {
        print_failures(text, row);
        return;
    }
    char words[256], interval[64] = "";
    if (!row->untested)
        snprintf(interval, sizeof interval, " (%s)", cli_words_interval(row->ratio).text);
    snprintf(words, sizeof words, "is %s%s: %s%s, from %s to %s%s%s.",
             row->ratio.verdict == LW_VERDICT_SAME ? "the " : "", cli_words_verdict(row),
             cli_words_change(row->ratio.ratio).text, interval,
             cli_words_amount(row, row->sides[CLI_BASE].value).text,
             cli_words_amount(row, row->sides[CLI_NEW].value).text, row->untested ? "; " : "",
             row->untested ? row->untested : "");
    lw_page_term(&text->page, cli_label_of_row(text->comparison, row).text);
    lw_page_own_words(&text->page, words);
    lw_page_end_line(&text->page);
}

static bool is_failing(const struct cli_comparison *comparison, const struct cli_row *row)
{
    (void)comparison;
    return row->fails;
}

/* Returns whether it listed the headline. */
static bool print_gate(struct text *text)
{
    const struct cli_comparison *comparison = text->comparison;
    size_t failed = choose(text, is_failing), shown = shown_of(text, failed, MOST_FAILURES);
    const char *rows = comparison->tested == 1 ? "row" : "rows";
    char words[160];
    if (comparison->broken)
        snprintf(words, sizeof words, "Failed: %zu command%s where the base succeeded.",
                 comparison->broken, comparison->broken == 1 ? " fails" : "s fail");
    else if (failed)
        snprintf(words, sizeof words, "Failed: %zu of %zu %s tested %s more than %g%% worse.",
                 failed, comparison->tested, rows, failed == 1 ? "is" : "are",
                 comparison->fail_above * 100);
    else if (comparison->tested)
        snprintf(words, sizeof words,
                 "Passed: no row is shown to be more than %g%% worse, of %zu "
                 "tested.",
                 comparison->fail_above * 100, comparison->tested);
    else
        snprintf(words, sizeof words, "Not tested: %s.",
                 comparison->headline && comparison->headline->ends_differently
                     ? comparison->headline->untested
                     : "no row has enough measurements");
    if (text->page.markdown)
        lw_page_begin_heading(&text->page);
    else
        lw_page_style(&text->page, failed ? LW_STYLE_FAILURE : LW_STYLE_STRONG);
    lw_page_own_words(&text->page, words);
    lw_page_end_line(&text->page);
    if (!failed && comparison->undecided) {
        snprintf(words, sizeof words, "That much is not ruled out for %zu of them.",
                 comparison->undecided);
        lw_page_own_words(&text->page, words);
        lw_page_end_line(&text->page);
    }
    bool has_headline = false;
    for (size_t i = 0; i < shown; i++) {
        begin_item(&text->page);
        print_change(text, text->chosen[i]);
        has_headline |= text->chosen[i] == comparison->headline;
    }
    end_list(&text->page, failed - shown);
    return has_headline;
}

static void print_verdict(struct text *text)
{
    const struct cli_comparison *comparison = text->comparison;
    const struct cli_row *headline = comparison->headline;
    bool has_gate = !isnan(comparison->fail_above);
    if ((has_gate && print_gate(text)) || !headline)
        return;
    if (has_gate)
        lw_page_end_line(&text->page);
    else if (text->page.markdown)
        lw_page_begin_heading(&text->page);
    else
        lw_page_style(&text->page, LW_STYLE_STRONG);
    print_change(text, headline);
}

static void print_causes(struct text *text)
{
    const struct cli_comparison *comparison = text->comparison;
    if (comparison->cause_count == 0)
        return;
    bool grew = comparison->causes->change_ns > 0;
    print_title(&text->page, grew ? "Where self time was added" : "Where self time was saved");
    for (size_t i = 0; i < comparison->cause_count; i++) {
        const struct cli_cause *cause = &comparison->causes[i];
        char words[160];
        snprintf(words, sizeof words, "%s%s (%s), %s of it", grew ? "+" : "",
                 lw_units_time(cause->change_ns).text,
                 cause->values[CLI_BASE] > 0
                     ? cli_words_change(cause->values[CLI_NEW] / cause->values[CLI_BASE]).text
                     : "new",
                 lw_units_share(cause->share).text);
        begin_item(&text->page);
        lw_page_term(&text->page, cli_label_of_text(cause->name).text);
        lw_page_own_words(&text->page, words);
        lw_page_end_line(&text->page);
    }
}

static void print_warnings(struct text *text)
{
    const struct cli_comparison *comparison = text->comparison;
    size_t shown = shown_of(text, comparison->warning_count, MOST_LISTED);
    if (shown)
        print_title(&text->page, "Notes");
    for (size_t i = 0; i < shown; i++) {
        const char *message = comparison->warnings[i].message;
        begin_item(&text->page);
        lw_page_words(&text->page, strlen(message) > MOST_MESSAGE_BYTES
                                       ? cli_label_of_text(message).text
                                       : message);
        lw_page_end_line(&text->page);
    }
    end_list(&text->page, comparison->warning_count - shown);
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

/* A column of counts appears only where they differ. */
static void fill_row(struct lw_row *line, const struct cli_row *row)
{
    for (int side = 0; side < CLI_SIDES; side++) {
        struct lw_cell *cell = &line->cells[BASE + side];
        cell->figure = cli_words_amount(row, row->sides[side].value);
        if (row->sides[side].estimated)
            *cell = (struct lw_cell){cell->figure, 0, "~", "an estimate, as in the report"};
    }
    line->cells[CHANGE] = lw_cell_of(cli_words_change(row->ratio.ratio), row->untested);
    line->cells[INTERVAL] = lw_cell_of(cli_words_interval(row->ratio), row->untested);
    struct lw_quantity *verdict = &line->cells[VERDICT].figure, *count = &line->cells[COUNT].figure;
    if (!row->untested)
        snprintf(verdict->text, sizeof verdict->text, "%s%s", cli_words_verdict(row),
                 row->fails ? ", fails" : "");
    else if (row->ends_differently)
        snprintf(verdict->text, sizeof verdict->text, "%s",
                 row->fails ? "fails" : "not comparable");
    double counts[CLI_SIDES] = {row->sides[CLI_BASE].count, row->sides[CLI_NEW].count};
    if (row->kind != CLI_ROW_MEMORY && counts[CLI_BASE] != counts[CLI_NEW])
        snprintf(count->text, sizeof count->text, "%.13s to %.13s",
                 lw_units_value(counts[CLI_BASE]).text, lw_units_value(counts[CLI_NEW]).text);
    line->style = row->fails ? LW_STYLE_FAILURE : LW_STYLE_PLAIN;
}

static void print_table(struct text *text, const char *title, row_test *wanted)
{
    size_t count = choose(text, wanted), shown = shown_of(text, count, MOST_ROWS);
    if (count == 0)
        return;
    bool of_scopes = text->chosen[0]->kind == CLI_ROW_SCOPE;
    if (!of_scopes)
        qsort((void *)text->chosen, shown, sizeof(const struct cli_row *), compare_places);
    const struct lw_column columns[COLUMNS] = {
        {"base", 2, false},     {"new", 3, false},     {"change", 6, false},
        {"interval", 4, false}, {"verdict", 5, false}, {of_scopes ? "calls" : "runs", 1, false}};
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
    return row->kind <= CLI_ROW_PHASE && cli_row_is_in_both(row);
}

static bool is_memory(const struct cli_comparison *comparison, const struct cli_row *row)
{
    (void)comparison;
    return row->kind == CLI_ROW_MEMORY && cli_row_is_in_both(row);
}

static bool is_major_scope(const struct cli_comparison *comparison, const struct cli_row *row)
{
    (void)comparison;
    return row->kind == CLI_ROW_SCOPE && cli_row_is_in_both(row) && !row->is_minor;
}

/* A scope stands for all those under it. */
static bool is_only_in(const struct cli_comparison *comparison, const struct cli_row *row, int side)
{
    const struct cli_row *parent =
        row->parent == LW_NO_INDEX ? NULL : &comparison->rows[row->parent];
    return (row->kind == CLI_ROW_PHASE || row->kind == CLI_ROW_SCOPE) && cli_row_is_in(row, side) &&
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

static void print_unmatched(struct text *text, const char *title, row_test *wanted)
{
    size_t count = choose(text, wanted), shown = shown_of(text, count, MOST_LISTED);
    if (count)
        print_title(&text->page, title);
    for (size_t i = 0; i < shown; i++) {
        const struct cli_row *row = text->chosen[i];
        begin_item(&text->page);
        lw_page_words(&text->page, row->kind == CLI_ROW_SCOPE ? "scope" : "phase");
        lw_page_term(&text->page, cli_label_of_row(text->comparison, row).text);
        lw_page_termf(&text->page, "(%s)", cli_words_amount(row, weight_of(row)).text);
        lw_page_end_line(&text->page);
    }
    end_list(&text->page, count - shown);
}

static void print_settings(struct text *text)
{
    const struct cli_comparison *comparison = text->comparison;
    struct lw_page *page = &text->page;
    size_t shown = shown_of(text, comparison->setting_count, MOST_LISTED);
    if (shown)
        print_title(page, "What else differs");
    for (size_t i = 0; i < shown; i++) {
        const struct cli_setting *setting = &comparison->settings[i];
        begin_item(page);
        lw_page_term(page, cli_label_of_text(setting->key).text);
        for (int side = 0; side < CLI_SIDES; side++) {
            lw_page_words(page, side == CLI_BASE ? "was" : "and is now");
            const char *value = setting->values[side];
            lw_page_term(page, value ? cli_label_of_text(value).text : "not given");
        }
        lw_page_end_line(page);
    }
    end_list(page, comparison->setting_count - shown);
}

/* Only a page has room for what is the same. */
static void print_shared_settings(struct text *text)
{
    const struct cli_comparison *comparison = text->comparison;
    if (!text->page.html || comparison->shared_count == 0)
        return;
    print_title(&text->page, "On both sides");
    for (size_t i = 0; i < comparison->shared_count; i++)
        lw_html_pair(&text->page, comparison->shared[i].key,
                     comparison->shared[i].values[CLI_BASE]);
    lw_page_end_line(&text->page);
}

static void print_footer(struct text *text)
{
    struct lw_page *page = &text->page;
    lw_page_end_line(page);
    lw_page_style(page, LW_STYLE_FAINT);
    lw_page_words(page, "Compared");
    lw_page_term(page, cli_label_of_text(text->comparison->paths[CLI_NEW]).text);
    lw_page_words(page, "with the base");
    lw_page_term(page, cli_label_of_text(text->comparison->paths[CLI_BASE]).text);
    lw_page_put(page, ".");
    if (text->comparison->tested)
        lw_page_words(page, "The intervals hold together at 95%.");
    if (text->abridged)
        lw_page_words(page, "The JSON format has every row.");
    lw_page_end_line(page);
}

static int print_comparison(struct text *text)
{
    struct lw_page *page = &text->page;
    text->chosen = (const struct cli_row **)calloc(text->comparison->row_count,
                                                   sizeof(const struct cli_row *));
    if (!text->chosen)
        return LAPWING_ERROR_MEMORY;
    print_verdict(text);
    print_causes(text);
    print_warnings(text);
    if (page->markdown)
        lw_write_text(&page->writer, "\n<details>\n<summary>Details</summary>\n");
    page->in_list = false;
    if (page->html)
        lw_html_section(page, "stats", "Figures");
    print_table(text, "Time", is_time);
    print_table(text, "Memory", is_memory);
    print_table(text, "Scopes, by self time", is_major_scope);
    print_unmatched(text, "Added", is_added);
    print_unmatched(text, "Removed", is_removed);
    if (page->html)
        lw_html_section(page, "machine", "Machine and settings");
    print_settings(text);
    print_shared_settings(text);
    print_footer(text);
    if (page->markdown)
        lw_write_text(&page->writer, "\n</details>\n");
    free((void *)text->chosen);
    if (!page->html)
        return lw_writer_finish(&page->writer);
    cli_html_data(page, "comparison", cli_comparison_write_page_data, text->comparison);
    return cli_html_end(page);
}

int cli_comparison_print_text(const struct cli_comparison *comparison, FILE *stream)
{
    struct text text = {.comparison = comparison};
    struct lw_render_options options = lw_render_options_for(stream);
    lw_page_init(&text.page, stream, options.width, options.color);
    return print_comparison(&text);
}

int cli_comparison_print_markdown(const struct cli_comparison *comparison, FILE *stream)
{
    struct text text = {.comparison = comparison};
    lw_page_init_markdown(&text.page, stream);
    return print_comparison(&text);
}

int cli_comparison_print_html(const struct cli_comparison *comparison, FILE *stream)
{
    struct text text = {.comparison = comparison};
    char subject[2 * sizeof(struct cli_label) + sizeof " against "];
    snprintf(subject, sizeof subject, "%s against %s",
             cli_label_of_text(comparison->paths[CLI_NEW]).text,
             cli_label_of_text(comparison->paths[CLI_BASE]).text);
    cli_html_begin(&text.page, stream, "comparison", subject);
    lw_html_section(&text.page, "summary", NULL);
    return print_comparison(&text);
}
