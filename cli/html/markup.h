/* The HTML form of a page's text and tables. The style sheets in web/ know its classes. */
#ifndef LW_CLI_HTML_MARKUP_H
#define LW_CLI_HTML_MARKUP_H

#include "render/document/table.h"

extern const struct lw_html_form cli_html_form;

/* Writes `size` bytes so that they read as text, in an element or a quoted attribute. */
void cli_html_text(struct lw_buffer *out, const char *text, size_t size);

/* Ends the last section. The next is written only if something goes in it. A null `id` begins
 * none, and a null `title` gives no heading. Both must last, and hold no markup. */
void cli_html_section(struct lw_page *page, const char *id, const char *title);

/* Adds a setting to a card of them. */
void cli_html_pair(struct lw_page *page, const char *label, const char *value);

#endif
