/* The width and colour that suit a stream. */
#ifndef LW_API_TERMINAL_H
#define LW_API_TERMINAL_H

#include "os/os.h"
#include "render/render.h"

#include <string.h>

enum {
    LW_WIDTH_WITHOUT_TERMINAL = 100
};

static inline struct lw_render_options lw_render_options_for(FILE *stream)
{
    int width = lw_os_terminal_width(stream);
    const char *terminal = lw_os_setting("TERM");
    return (struct lw_render_options){.width = width ? width : LW_WIDTH_WITHOUT_TERMINAL,
                                      .color = width && !lw_os_setting("NO_COLOR") &&
                                               !(terminal && strcmp(terminal, "dumb") == 0)};
}

#endif
