/* Showing anyone's bytes on a terminal. Controls and invalid UTF-8 appear as \n, \x1b or \u202e. */
#ifndef LW_RENDER_DOCUMENT_DISPLAY_H
#define LW_RENDER_DOCUMENT_DISPLAY_H

#include "render/document/buffer.h"

#include <stdbool.h>
#include <stdint.h>

#define LW_NO_FOCUS SIZE_MAX

/* What is never split: a character with its marks, an emoji sequence, or one escape. */
struct lw_glyph {
    size_t size;     /* Bytes of the original text. */
    int width;       /* Columns. */
    char escape[12]; /* Shown instead of those bytes, unless empty. */
};

/* The first glyph of a string that is not empty. */
struct lw_glyph lw_glyph_at(const char *text);
void lw_glyph_write(struct lw_buffer *out, const char *text, const struct lw_glyph *glyph);

int lw_display_width(const char *text);

/* Writes at most `width` columns, with "…" for what is left out, and returns how many. It keeps
 * both ends of the text, and the part around the byte offset `focus`. */
int lw_display_write(struct lw_buffer *out, const char *text, int width, size_t focus);

/* The focus that tells `text` from `rival` at this width, or LW_NO_FOCUS if none is needed. */
size_t lw_display_focus(const char *text, const char *rival, int width);

#endif
