#include "render/document/markdown.h"

#include "text/ascii.h"

static bool is_word_byte(char byte)
{
    return (unsigned char)byte >= 0x80 || lw_is_alphanumeric(byte);
}

/* Whether the byte at `at` could be no part of any markup. */
static bool is_inert(const char *text, size_t at, size_t size)
{
    bool first = at == 0, last = at + 1 == size;
    bool ends_list_number =
        !first && strspn(text, "0123456789") == at && (last || text[at + 1] == ' ');
    switch (text[at]) {
    case ' ':
        return size > 1 && !last && text[at + 1] != ' ';
    case ')':
        return !ends_list_number;
    case '.':
    case ':':
        return !ends_list_number &&
               (last || (!first && lw_is_digit(text[at - 1]) && lw_is_digit(text[at + 1])));
    case '-':
    case '_':
        return !first && !last && is_word_byte(text[at - 1]) && is_word_byte(text[at + 1]);
    default:
        return is_word_byte(text[at]) || strchr(",;%(/\"'?", text[at]);
    }
}

static bool is_plain(const char *text, size_t size)
{
    for (size_t at = 0; at < size;) {
        struct lw_glyph glyph = lw_glyph_at(text + at);
        if (glyph.escape[0] || !is_inert(text, at, size))
            return false;
        at += glyph.size;
    }
    return true;
}

static void write_fence(struct lw_buffer *out, const char *text, size_t size)
{
    size_t longest = 0;
    for (size_t at = 0, run = 0; at < size; at++) {
        run = text[at] == '`' ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    for (size_t i = 0; i <= longest; i++)
        lw_write_char(out, '`');
}

/* In a table, `guides` go first, with spaces that do not collapse. It is null elsewhere. */
static void write_code(struct lw_buffer *out, const char *guides, const char *text, size_t size)
{
    /* A reader strips one space from each end, unless there is nothing else. */
    bool padded = (strchr(" `", text[0]) || strchr(" `", text[size - 1])) &&
                  (strspn(text, " ") < size || (guides && *guides));
    write_fence(out, text, size);
    lw_write_text(out, padded ? " " : "");
    for (const char *at = guides; at && *at; at++) {
        if (*at == ' ')
            lw_write_text(out, "\u00a0");
        else
            lw_write_char(out, *at);
    }
    for (size_t at = 0; at < size;) {
        struct lw_glyph glyph = lw_glyph_at(text + at);
        if (guides && text[at] == '|')
            lw_write_char(out, '\\');
        lw_glyph_write(out, text + at, &glyph);
        at += glyph.size;
    }
    lw_write_text(out, padded ? " " : "");
    write_fence(out, text, size);
}

void lw_markdown_text(struct lw_buffer *out, const char *text, size_t size)
{
    if (is_plain(text, size))
        lw_write(out, text, size);
    else
        write_code(out, NULL, text, size);
}

static bool is_shown(const struct lw_table *table, const int *widths, size_t column)
{
    return widths[column] > 0 && !table->columns[column].is_bar;
}

static void print_heading(const struct lw_table *table, const int *widths, const struct lw_row *row)
{
    struct lw_buffer *out = &table->page->out;
    lw_page_begin_heading(table->page);
    lw_page_words(table->page, row->prefix);
    lw_page_term(table->page, row->name);
    lw_page_end_line(table->page);
    lw_write_text(out, "\n| name |");
    for (size_t column = 0; column < table->column_count; column++) {
        if (!is_shown(table, widths, column))
            continue;
        lw_write_char(out, ' ');
        lw_write_text(out, table->columns[column].title);
        lw_write_text(out, " |");
    }
    lw_write_text(out, "\n|:--|");
    for (size_t column = 0; column < table->column_count; column++)
        lw_write_text(out, is_shown(table, widths, column) ? "--:|" : "");
    lw_write_char(out, '\n');
}

static void print_row(const struct lw_table *table, const int *widths, const struct lw_row *row)
{
    struct lw_buffer *out = &table->page->out;
    const char *name = lw_row_name(row);
    lw_write_text(out, "| ");
    write_code(out, row->prefix, name, strlen(name));
    for (size_t column = 0; column < table->column_count; column++) {
        const struct lw_cell *cell = &row->cells[column];
        if (!is_shown(table, widths, column))
            continue;
        lw_write_text(out, " | ");
        lw_write_text(out, cell->mark ? cell->mark : "");
        lw_write_text(out, cell->figure.text);
    }
    lw_write_text(out, " |\n");
}

void lw_markdown_table(const struct lw_table *table, const int *widths)
{
    for (size_t i = 0; i < table->row_count; i++)
        (table->rows[i].is_heading ? print_heading : print_row)(table, widths, &table->rows[i]);
}
