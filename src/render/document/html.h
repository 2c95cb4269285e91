/* The HTML form of a page's text and tables. The style sheets in web/ know its classes. */
#ifndef LW_RENDER_DOCUMENT_HTML_H
#define LW_RENDER_DOCUMENT_HTML_H

#include "render/document/table.h"

/* Writes `size` bytes so that they read as text, in an element or a quoted attribute. */
void lw_html_text(struct lw_buffer *out, const char *text, size_t size);

/* As text, but a short term such as "1.50 ms" or "--runs" stays on one line. */
void lw_html_term(struct lw_buffer *out, const char *text, size_t size);

/* Ends the last section. The next is written only if something goes in it. A null `id` begins
 * none, and a null `title` gives no heading. Both must last, and hold no markup. */
void lw_html_section(struct lw_page *page, const char *id, const char *title);

/* Starts a line with the markup `opening`. lw_page_end_line writes `closing`. */
void lw_html_begin_block(struct lw_page *page, const char *opening, const char *closing);

void lw_html_change_style(struct lw_buffer *out, enum lw_style from, enum lw_style to);

/* Adds a labelled figure to a line of them. */
void lw_html_figure(struct lw_page *page, const char *label, const char *value, const char *unit);

/* Adds a setting to a card of them. */
void lw_html_pair(struct lw_page *page, const char *label, const char *value);

/* Prints the rows, leaving out each column whose width is 0. */
void lw_html_table(const struct lw_table *table, const int *widths);

#endif
