/* Choosing a report's format, by --format or by the name of its file. */
#ifndef LW_CLI_OPTIONS_FORMATS_H
#define LW_CLI_OPTIONS_FORMATS_H

#include <lapwing/profile.h>

/* Whether `name` is a format's, in any case, or one of its extensions. */
bool cli_format_find(const char *name, lapwing_format *found);

/* `name` is that of --format, and prevails. Either may be null, and the default is text.
 * Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int cli_format_choose(const char *name, const char *file, lapwing_format *format);

/* Whether the path's extension is that of a document, even of a kind that we cannot write. */
bool cli_names_a_document(const char *path);

/* The format's own word for --format. */
const char *cli_format_name(lapwing_format format);

#endif
