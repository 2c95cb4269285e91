/* UTF-8 and the Unicode properties that reports need, without the locale. */
#ifndef LW_BASE_UTF8_H
#define LW_BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

#define LW_UTF8_INVALID UINT32_MAX

enum lw_char_class {
    LW_CHAR_NARROW,
    LW_CHAR_WIDE,    /* Two columns of a terminal. */
    LW_CHAR_MARK,    /* Drawn as part of the character before it. */
    LW_CHAR_CONTROL, /* Invisible, or able to move the cursor or reorder text. */
};

/* Decodes the first character of a terminated string, and returns its size. A byte that starts no
 * well-formed sequence (overlong, a surrogate, past U+10FFFF, cut short) gives LW_UTF8_INVALID
 * and a size of 1. */
size_t lw_utf8_decode(const char *text, uint32_t *code);

/* LW_UTF8_INVALID counts as a control. */
enum lw_char_class lw_char_classify(uint32_t code);

#endif
