/* The shell of a page: one file that holds its text, its data and the sources under web/.
 *
 *     cli_html_begin(&page, stream, "Report", subject);
 *     cli_html_section(&page, "summary", NULL);   ...and text and tables, as on any lw_page
 *     cli_html_data(&page, "report", write_report, profile);
 *     return cli_html_end(&page);
 */
#ifndef LW_CLI_HTML_DOCUMENT_H
#define LW_CLI_HTML_DOCUMENT_H

#include "cli/html/markup.h"
#include "render/formats.h"

/* `kind` and `subject` make the title. The subject may be anyone's text, or null. */
void cli_html_begin(struct lw_page *page, FILE *stream, const char *kind, const char *subject);

/* Writes one JSON value to `stream`, and returns 0 or a LAPWING_ERROR code. */
typedef int cli_html_json_writer(FILE *stream, const void *context);

/* Embeds what the page's modules get from `data(name)`. It ends the open section. */
void cli_html_data(struct lw_page *page, const char *name, cli_html_json_writer *write_json,
                   const void *context);

/* Returns 0, or a LAPWING_ERROR code if anything could not be written. */
int cli_html_end(struct lw_page *page);

#endif
