/* Choosing a report's format, by --format or by the name of its file, and its view. */
#ifndef LW_CLI_OPTIONS_FORMATS_H
#define LW_CLI_OPTIONS_FORMATS_H

#include "render/formats.h"

/* Returned by value, so its text lasts to the end of the full expression. */
struct cli_phrase {
    char text[256];
};

/* Returns CLI_OK, or says that a page or a pprof profile is not for the terminal. A null `file` is
 * standard output. */
int cli_format_check_output(lapwing_format format, const char *file);

/* Whether `name` is a format's, in any case, or one of its extensions. */
bool cli_format_find(const char *name, lapwing_format *found);

/* `name` is that of --format, and prevails. Either may be null, and the default is text.
 * Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int cli_format_choose(const char *name, const char *file, lapwing_format *format);

/* Whether the path's extension is that of a document, even of a kind that we cannot write. */
bool cli_names_a_document(const char *path);

/* The words of --format and of --view, each as a row's `choice`. */
const char *cli_format_choice(size_t index);
const char *cli_view_choice(size_t view);

/* The format's own word for --format. */
const char *cli_format_name(lapwing_format format);

/* Its usual one, without the dot. Empty if it has none. */
struct cli_phrase cli_format_extension(lapwing_format format);

/* Reads the value of --view. Returns CLI_OK, or prints the choices and returns CLI_ERROR. */
int cli_view_choose(const char *name, lapwing_view *found);

#endif
