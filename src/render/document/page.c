#include "render/document/page.h"

#include "render/document/markdown.h"

#include <stdarg.h>

enum {
    NARROWEST_PAGE = 20,
    ENDLESS_PAGE = 1 << 28
};

void lw_page_init(struct lw_page *page, FILE *stream, int width, bool color)
{
    memset(page, 0, sizeof *page);
    lw_buffer_init(&page->out, stream);
    page->width = width < NARROWEST_PAGE ? NARROWEST_PAGE : width;
    page->color = color;
}

void lw_page_init_markdown(struct lw_page *page, FILE *stream)
{
    lw_page_init(page, stream, ENDLESS_PAGE, false);
    page->markdown = true;
}

void lw_page_init_html(struct lw_page *page, FILE *stream, const struct lw_html_form *form)
{
    lw_page_init(page, stream, ENDLESS_PAGE, false);
    page->html = form;
}

/* Whether a line is a block, which whatever shows it will wrap. */
static bool flows(const struct lw_page *page)
{
    return page->markdown || page->html;
}

static void begin_block(struct lw_page *page, const char *marker, bool is_item)
{
    if (page->started && !(is_item && page->in_list))
        lw_write_char(&page->out, '\n');
    lw_write_text(&page->out, marker);
    page->in_list = is_item;
    page->in_block = true;
}

void lw_page_begin_heading(struct lw_page *page)
{
    lw_page_end_line(page);
    if (page->markdown)
        begin_block(page, "### ", false);
    else if (page->html)
        page->html->begin_block(page, "<h3>", "</h3>");
    else
        page->style = LW_STYLE_STRONG;
}

void lw_page_begin_item(struct lw_page *page)
{
    if (page->markdown)
        begin_block(page, "- ", true);
    else if (page->html)
        page->html->begin_block(page, "<p class=\"item\">", "</p>");
}

void lw_page_style(struct lw_page *page, enum lw_style style)
{
    page->style = style;
}

static bool is_bold(enum lw_style style)
{
    return style == LW_STYLE_STRONG || style == LW_STYLE_WARNING || style == LW_STYLE_FAILURE;
}

static void write_style(struct lw_page *page, enum lw_style style)
{
    static const char *const sequences[] = {
        [LW_STYLE_PLAIN] = "\033[0m",      [LW_STYLE_STRONG] = "\033[0;1m",
        [LW_STYLE_FAINT] = "\033[0;2m",    [LW_STYLE_ACCENT] = "\033[0;36m",
        [LW_STYLE_WARNING] = "\033[0;33m", [LW_STYLE_FAILURE] = "\033[0;1;31m",
    };
    if (page->color && style != page->style_written)
        lw_write_text(&page->out, sequences[style]);
    if (page->markdown && is_bold(style) != is_bold(page->style_written))
        lw_write_text(&page->out, "**");
    if (page->html)
        page->html->change_style(&page->out, page->style_written, style);
    page->style_written = style;
}

static void begin_markdown_text(struct lw_page *page)
{
    if (!page->in_block)
        begin_block(page, "", false);
    if (!is_bold(page->style))
        write_style(page, page->style); /* Bold text must not end in a space. */
    page->spaces_owed = page->spaces_owed > 0;
}

static void begin_html_text(struct lw_page *page)
{
    if (!page->in_block)
        page->html->begin_block(page, "<p>", "</p>");
    if (page->style != page->style_written)
        write_style(page, LW_STYLE_PLAIN);
    page->spaces_owed = page->spaces_owed > 0;
}

static void begin_text(struct lw_page *page)
{
    if (page->markdown)
        begin_markdown_text(page);
    else if (page->html)
        begin_html_text(page);
    for (; page->spaces_owed > 0; page->spaces_owed--)
        lw_write_char(&page->out, ' ');
    write_style(page, page->style);
    page->follows_word = true;
}

static void break_line(struct lw_page *page)
{
    write_style(page, LW_STYLE_PLAIN);
    if (page->html && page->in_block)
        lw_write_text(&page->out, page->closing);
    if (flows(page) ? page->in_block : page->started || page->column > 0) {
        lw_write_char(&page->out, '\n');
        page->started = true;
    }
    page->in_block = false;
    page->column = page->spaces_owed = page->indent;
    page->follows_word = false;
}

void lw_page_end_line(struct lw_page *page)
{
    page->indent = 0;
    page->style = LW_STYLE_PLAIN;
    break_line(page);
}

void lw_page_move_to(struct lw_page *page, int column)
{
    if (column <= page->column)
        return;
    page->spaces_owed += column - page->column;
    page->column = column;
    page->follows_word = false;
}

static void put_flowing(struct lw_page *page, const char *text, size_t size)
{
    begin_text(page);
    (page->html ? page->html->term : lw_markdown_text)(&page->out, text, size);
    page->column++;
}

void lw_page_put_fitted(struct lw_page *page, const char *text, int width, size_t focus)
{
    if (!*text)
        return;
    if (flows(page)) {
        put_flowing(page, text, strlen(text));
        return;
    }
    begin_text(page);
    page->column += lw_display_write(&page->out, text, width, focus);
}

void lw_page_put(struct lw_page *page, const char *text)
{
    lw_page_put_fitted(page, text, page->width - page->column, LW_NO_FOCUS);
}

static int room_in_line(const struct lw_page *page)
{
    return page->width - 1 - page->column;
}

static void make_room(struct lw_page *page, int width)
{
    if (page->column > page->indent && width + page->follows_word > room_in_line(page))
        break_line(page);
    else
        lw_page_move_to(page, page->column + page->follows_word);
}

void lw_page_term(struct lw_page *page, const char *text)
{
    text = lw_page_nonempty(text);
    make_room(page, lw_display_width(text));
    lw_page_put_fitted(page, text, room_in_line(page), LW_NO_FOCUS);
}

void lw_page_termf(struct lw_page *page, const char *format, ...)
{
    char text[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    lw_page_term(page, text);
}

static bool is_word_end(const char *text)
{
    return *text == '\0' || *text == ' ';
}

/* Writes the word that `text` starts with, over several lines if need be, and returns its end. */
static const char *write_word(struct lw_page *page, const char *text)
{
    int width = 0;
    for (const char *at = text; !is_word_end(at) && width < page->width;) {
        struct lw_glyph glyph = lw_glyph_at(at);
        width += glyph.width;
        at += glyph.size;
    }
    make_room(page, width);
    if (flows(page)) {
        size_t size = strcspn(text, " ");
        /* A sentence's stop is no part of a flag or a name. After a number it could start a list.
         */
        size_t stop = size > strspn(text, "0123456789") + 1 && strchr(".,", text[size - 1]);
        put_flowing(page, text, size - stop);
        lw_write(&page->out, text + size - stop, stop);
        return text + size;
    }

    while (!is_word_end(text)) {
        struct lw_glyph glyph = lw_glyph_at(text);
        if (glyph.width > room_in_line(page) && page->column > page->indent)
            break_line(page);
        begin_text(page);
        lw_glyph_write(&page->out, text, &glyph);
        page->column += glyph.width;
        text += glyph.size;
    }
    return text;
}

void lw_page_words(struct lw_page *page, const char *text)
{
    while (*text)
        text = *text == ' ' ? text + 1 : write_word(page, text);
}

void lw_page_own_words(struct lw_page *page, const char *text)
{
    if (!page->markdown) {
        lw_page_words(page, text);
        return;
    }
    make_room(page, 0);
    begin_text(page);
    lw_write_text(&page->out, text);
    page->column++;
}
