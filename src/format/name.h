/* How a name past LW_NAME_LIMIT is kept and shown, for scopes and phases alike. */
#ifndef LW_FORMAT_NAME_H
#define LW_FORMAT_NAME_H

#include "base/utf8.h"
#include "format/layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    LW_CUT_NAME_BYTES = LW_NAME_LIMIT + 16
};

/* The length to keep of a text: whole UTF-8 characters, up to `limit` bytes. */
static inline size_t lw_text_kept_length(const char *text, size_t limit)
{
    size_t length = strnlen(text, limit);
    while (length + 3 > limit && lw_utf8_continues(text[length]))
        length--;
    return length;
}

static inline size_t lw_name_kept_length(const char *name)
{
    return lw_text_kept_length(name, LW_NAME_LIMIT);
}

/* What was kept, an ellipsis, and enough of the whole name's key to tell it from others. */
static inline const char *lw_name_show_cut(char shown[static LW_CUT_NAME_BYTES], const char *kept,
                                           size_t length, uint64_t key)
{
    snprintf(shown, LW_CUT_NAME_BYTES, "%.*s\xe2\x80\xa6%08" PRIx32, (int)length, kept,
             (uint32_t)(key >> 16));
    return shown;
}

#endif
