/* The command's own messages. */
#include "cli/cli.h"

#include "render/document/display.h"
#include "text/secrets.h"

#include <stdarg.h>

static char first_failure[512];

const char *cli_first_failure(void)
{
    return *first_failure ? first_failure : NULL;
}

int cli_fail(const char *format, ...)
{
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    lw_hide_secrets(message, strlen(message));
    if (!*first_failure)
        snprintf(first_failure, sizeof first_failure, "%.500s", message);

    struct lw_buffer out;
    lw_buffer_init(&out, stderr);
    lw_write_text(&out, "lapwing: ");
    struct lw_glyph glyph;
    for (const char *at = message; *at; at += glyph.size) {
        glyph = lw_glyph_at(at);
        lw_glyph_write(&out, at, &glyph);
    }
    lw_write_char(&out, '\n');
    lw_buffer_finish(&out);
    return CLI_ERROR;
}
