/* The Markdown form of a page's text and tables: CommonMark, with GitHub's tables. */
#ifndef LW_RENDER_DOCUMENT_MARKDOWN_H
#define LW_RENDER_DOCUMENT_MARKDOWN_H

#include "render/document/table.h"

/* Writes `size` bytes so that they read as text: as they are, or else as a code span. Escapes
 * would not do, because renderers find links and mentions after removing them. */
void lw_markdown_text(struct lw_buffer *out, const char *text, size_t size);

/* Prints the rows, leaving out the bars and each column whose width is 0. */
void lw_markdown_table(const struct lw_table *table, const int *widths);

#endif
