#include "cli/html/markup.h"

#include "render/document/number.h"

#include <math.h>

enum {
    LONGEST_UNBROKEN = 26 /* What a headline can hold in the narrowest window. */
};

static const char *const style_classes[] = {
    [LW_STYLE_PLAIN] = "plain",   [LW_STYLE_STRONG] = "strong",   [LW_STYLE_FAINT] = "faint",
    [LW_STYLE_ACCENT] = "accent", [LW_STYLE_WARNING] = "warning", [LW_STYLE_FAILURE] = "failure",
};

static const char *entity_of(char byte)
{
    switch (byte) {
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '&':
        return "&amp;";
    case '"':
        return "&quot;";
    default:
        return NULL;
    }
}

void cli_html_text(struct lw_buffer *out, const char *text, size_t size)
{
    for (size_t at = 0; at < size;) {
        struct lw_glyph glyph = lw_glyph_at(text + at);
        if (glyph.escape[0])
            lw_write_text(out, glyph.escape);
        for (size_t i = at; !glyph.escape[0] && i < at + glyph.size && i < size; i++) {
            if (entity_of(text[i]))
                lw_write_text(out, entity_of(text[i]));
            else
                lw_write_char(out, text[i]);
        }
        at += glyph.size;
    }
}

static void write_term(struct lw_buffer *out, const char *text, size_t size)
{
    bool is_held = size <= LONGEST_UNBROKEN && strcspn(text, " -") < size;
    lw_write_text(out, is_held ? "<span class=\"term\">" : "");
    cli_html_text(out, text, size);
    lw_write_text(out, is_held ? "</span>" : "");
}

static void write_between(struct lw_buffer *out, const char *before, const char *text,
                          const char *after)
{
    lw_write_text(out, before);
    cli_html_text(out, text, strlen(text));
    lw_write_text(out, after);
}

void cli_html_section(struct lw_page *page, const char *id, const char *title)
{
    lw_page_end_line(page);
    if (page->section.is_open)
        lw_write_text(&page->out, "</section>\n");
    page->section = (struct lw_page_section){.id = id, .title = title};
}

static void begin_block(struct lw_page *page, const char *opening, const char *closing)
{
    struct lw_page_section *section = &page->section;
    if (section->id && !section->is_open) {
        write_between(&page->out, "<section id=\"", section->id, "\">\n");
        if (section->title)
            write_between(&page->out, "<h2>", section->title, "</h2>\n");
        section->is_open = true;
    }
    lw_write_text(&page->out, opening);
    page->closing = closing;
    page->in_block = true;
}

static void change_style(struct lw_buffer *out, enum lw_style from, enum lw_style to)
{
    if (from != to && from != LW_STYLE_PLAIN)
        lw_write_text(out, "</span>");
    if (from != to && to != LW_STYLE_PLAIN)
        write_between(out, "<span class=\"", style_classes[to], "\">");
}

static void print_figure(struct lw_page *page, const char *label, const char *value,
                         const char *unit)
{
    if (!page->in_block)
        begin_block(page, "<dl class=\"figures\">", "</dl>");
    write_between(&page->out, "<div><dt>", label, "</dt>");
    write_between(&page->out, "<dd>", value, "");
    write_between(&page->out, "", unit, "</dd></div>");
}

void cli_html_pair(struct lw_page *page, const char *label, const char *value)
{
    if (!page->in_block)
        begin_block(page, "<dl class=\"card pairs\">", "</dl>");
    write_between(&page->out, "<dt>", label, "</dt>");
    write_between(&page->out, "<dd>", value, "</dd>");
}

static void print_heading(const struct lw_table *table, const int *widths, const struct lw_row *row)
{
    struct lw_page *page = table->page;
    const char *section = page->section.title;
    lw_page_end_line(page);
    if (*row->prefix || !section || strcmp(section, row->name) != 0) {
        lw_page_begin_heading(page);
        lw_page_words(page, row->prefix);
        lw_page_term(page, row->name);
        lw_page_end_line(page);
    }
    begin_block(page, "<div class=\"scroll\"><table>\n", "</tbody></table></div>");
    lw_write_text(&page->out, "<thead><tr><th scope=\"col\" class=\"name\">name</th>");
    for (size_t column = 0; column < table->column_count; column++) {
        if (widths[column] > 0 && table->columns[column].is_bar)
            lw_write_text(&page->out, "<td class=\"bar\"></td>");
        else if (widths[column] > 0)
            write_between(&page->out, "<th scope=\"col\">", table->columns[column].title, "</th>");
    }
    lw_write_text(&page->out, "</tr></thead><tbody>\n");
}

/* A tree's guides become an indent. What follows them, a depth in brackets, stays. */
static void print_name(struct lw_buffer *out, const struct lw_row *row)
{
    const char *rest = row->prefix + strcspn(row->prefix, "[");
    int indent = lw_display_width(row->prefix) - lw_display_width(rest);
    lw_write_text(out, "<th scope=\"row\" class=\"name\"");
    if (indent > 0) {
        lw_write_text(out, " style=\"--indent:");
        lw_write_signed(out, indent);
        lw_write_char(out, '"');
    }
    write_between(out, ">", rest, "");
    write_between(out, "", lw_row_name(row), "</th>");
}

static void print_bar(struct lw_buffer *out, double fraction)
{
    lw_write_text(out, "<td class=\"bar\"><i style=\"--share:");
    lw_write_real(out, fraction > 0 ? round(fmin(fraction, 1) * 1000) / 1000 : 0);
    lw_write_text(out, "\"></i></td>");
}

static void print_cell(struct lw_buffer *out, const struct lw_cell *cell)
{
    lw_write_text(out, "<td>");
    if (cell->mark) {
        write_between(out, "<abbr title=\"", cell->note ? cell->note : "", "\">");
        write_between(out, "", cell->mark, "</abbr>");
    }
    write_between(out, "", cell->figure.text, "</td>");
}

static void print_row(const struct lw_table *table, const int *widths, const struct lw_row *row)
{
    struct lw_buffer *out = &table->page->out;
    if (row->style == LW_STYLE_PLAIN)
        lw_write_text(out, "<tr>");
    else
        write_between(out, "<tr class=\"", style_classes[row->style], "\">");
    print_name(out, row);
    for (size_t column = 0; column < table->column_count; column++) {
        if (widths[column] > 0 && table->columns[column].is_bar)
            print_bar(out, row->cells[column].fraction);
        else if (widths[column] > 0)
            print_cell(out, &row->cells[column]);
    }
    lw_write_text(out, "</tr>\n");
}

static void print_table(const struct lw_table *table, const int *widths)
{
    for (size_t i = 0; i < table->row_count; i++)
        (table->rows[i].is_heading ? print_heading : print_row)(table, widths, &table->rows[i]);
    lw_page_end_line(table->page);
}

const struct lw_html_form cli_html_form = {begin_block, change_style, write_term, print_figure,
                                           print_table};
