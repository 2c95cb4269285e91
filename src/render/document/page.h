/* Lines and wrapped paragraphs that fit a terminal. All text goes through display.h. */
#ifndef LW_RENDER_DOCUMENT_PAGE_H
#define LW_RENDER_DOCUMENT_PAGE_H

#include "render/document/display.h"

enum lw_style {
    LW_STYLE_PLAIN,
    LW_STYLE_STRONG,
    LW_STYLE_FAINT,
    LW_STYLE_ACCENT,
    LW_STYLE_WARNING,
    LW_STYLE_FAILURE,
};

struct lw_page_section {
    const char *id, *title;
    bool is_open;
};

struct lw_page;
struct lw_table;

/* How a page is written as HTML. The command supplies it, so the library has no markup. */
struct lw_html_form {
    /* Starts a line with the markup `opening`. lw_page_end_line writes `closing`. */
    void (*begin_block)(struct lw_page *page, const char *opening, const char *closing);
    void (*change_style)(struct lw_buffer *out, enum lw_style from, enum lw_style to);
    /* Writes text. A short term such as "1.50 ms" or "--runs" stays on one line. */
    void (*term)(struct lw_buffer *out, const char *text, size_t size);
    /* Adds a labelled figure to a line of them. */
    void (*figure)(struct lw_page *page, const char *label, const char *value, const char *unit);
    /* Prints the rows, leaving out each column whose width is 0. */
    void (*table)(const struct lw_table *table, const int *widths);
};

struct lw_page {
    struct lw_buffer out;
    int width;
    bool color;
    bool markdown; /* Each line is a block of Markdown, and nothing wraps or is shortened. */
    const struct lw_html_form *html; /* Unless null, likewise of HTML. */
    bool started;                    /* A line has been written. */
    bool in_block;                   /* The block of this line has begun. */
    bool in_list;                    /* The last Markdown block was a list's item. */
    enum lw_style style, style_written;
    int column;        /* Of the next text. */
    int spaces_owed;   /* Held back, so that no line ends in spaces. */
    int indent;        /* Of a paragraph's later lines. */
    bool follows_word; /* The next word needs a space before it. */

    const char *closing; /* The tags that end this block of HTML. */
    struct lw_page_section section;
};

/* A width below 20 is raised to 20. */
void lw_page_init(struct lw_page *page, FILE *stream, int width, bool color);

void lw_page_init_markdown(struct lw_page *page, FILE *stream);
void lw_page_init_html(struct lw_page *page, FILE *stream, const struct lw_html_form *form);

/* Each starts a line. A heading follows a blank one, and an item has a bullet in Markdown. */
void lw_page_begin_heading(struct lw_page *page);
void lw_page_begin_item(struct lw_page *page);

/* Applies to the text that follows, up to lw_page_end_line. */
void lw_page_style(struct lw_page *page, enum lw_style style);

/* Also ends a paragraph. A page never starts with a blank line. */
void lw_page_end_line(struct lw_page *page);

/* Placing text by column. The caller keeps within the width. */
void lw_page_move_to(struct lw_page *page, int column);
void lw_page_put(struct lw_page *page, const char *text);
void lw_page_put_fitted(struct lw_page *page, const char *text, int width, size_t focus);

/* Paragraphs. Words wrap at spaces, and a term is never split, only shortened. Each is set off by
 * a space, and leaves room for lw_page_put to add one punctuation mark. */
void lw_page_words(struct lw_page *page, const char *text);
void lw_page_term(struct lw_page *page, const char *text);

/* Words that the caller knows to hold no markup, such as "+4.2%", and so need no code span. */
void lw_page_own_words(struct lw_page *page, const char *text);

/* The text, or a pair of quotes for an empty one. */
static inline const char *lw_page_nonempty(const char *text)
{
    return *text ? text : "\"\"";
}

/* A term of under 128 bytes. */
void lw_page_termf(struct lw_page *page, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
