/* Chooses the rows for a list, and lays lists out. */
#include "cli/compare/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_MESSAGE_BYTES = 600
};

double cli_text_weight(const struct cli_row *row)
{
    bool is_whole = row->kind == CLI_ROW_SCOPE && !cli_row_is_in_both(row);
    if (cli_row_is_in_both(row) && (cli_row_is_of_calls(row) || cli_row_is_plain(row)))
        return fmax(fabs(log(row->ratio.ratio)), 0);
    return is_whole ? row->sides[CLI_BASE].total + row->sides[CLI_NEW].total
                    : fabs(cli_row_change(row));
}

static int compare_places(const void *left, const void *right)
{
    const struct cli_row *a = *(const struct cli_row *const *)left;
    const struct cli_row *b = *(const struct cli_row *const *)right;
    return (a > b) - (a < b);
}

static bool repeats_its_scope(const struct cli_row *row)
{
    return row->is_twin && row->kind == CLI_ROW_PER_CALL;
}

static int compare_importance(const void *left, const void *right)
{
    const struct cli_row *a = *(const struct cli_row *const *)left;
    const struct cli_row *b = *(const struct cli_row *const *)right;
    if (repeats_its_scope(a) != repeats_its_scope(b))
        return repeats_its_scope(a) ? 1 : -1;
    if (a->fails != b->fails)
        return a->fails ? -1 : 1;
    if (a->is_minor != b->is_minor)
        return a->is_minor ? 1 : -1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (cli_text_weight(a) != cli_text_weight(b))
        return cli_text_weight(a) > cli_text_weight(b) ? -1 : 1;
    return compare_places(left, right);
}

size_t cli_text_choose(struct cli_text *text, cli_row_test *wanted)
{
    size_t count = 0;
    for (size_t i = 0; i < text->comparison->row_count; i++)
        if (wanted(text->comparison, &text->comparison->rows[i]))
            text->chosen[count++] = &text->comparison->rows[i];
    qsort((void *)text->chosen, count, sizeof(const struct cli_row *), compare_importance);
    return count;
}

size_t cli_text_shown(struct cli_text *text, size_t count, size_t most)
{
    text->abridged |= count > most;
    return count > most ? most : count;
}

void cli_text_say(struct lw_page *page, const char *format, ...)
{
    char words[320];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    lw_page_own_words(page, words);
}

void cli_text_begin_item(struct lw_page *page)
{
    lw_page_begin_item(page);
    if (!page->markdown && !page->html)
        lw_page_move_to(page, 2);
    page->indent = 4;
}

void cli_text_end_list(struct lw_page *page, size_t left_out)
{
    if (left_out == 0)
        return;
    cli_text_begin_item(page);
    lw_page_termf(page, "and %s more", lw_units_count(left_out).text);
    lw_page_end_line(page);
}

void cli_text_title(struct lw_page *page, const char *title)
{
    lw_page_end_line(page);
    if (page->html)
        lw_page_begin_heading(page);
    else
        lw_page_style(page, LW_STYLE_STRONG);
    lw_page_own_words(page, title);
    lw_page_end_line(page);
}

void cli_text_restore_order(struct cli_text *text, size_t count)
{
    qsort((void *)text->chosen, count, sizeof(const struct cli_row *), compare_places);
}

void cli_text_messages(struct cli_text *text, const struct lw_warning *messages, size_t count)
{
    size_t shown = cli_text_shown(text, count, CLI_MOST_LISTED);
    for (size_t i = 0; i < shown; i++) {
        const char *message = messages[i].message;
        cli_text_begin_item(&text->page);
        lw_page_words(&text->page, strlen(message) > MOST_MESSAGE_BYTES
                                       ? cli_label_of_text(message).text
                                       : message);
        lw_page_end_line(&text->page);
    }
    cli_text_end_list(&text->page, count - shown);
}
