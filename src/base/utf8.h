/* UTF-8 and the Unicode properties that reports need, without the locale. */
#ifndef LW_BASE_UTF8_H
#define LW_BASE_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LW_UTF8_INVALID UINT32_MAX

enum lw_char_class {
    LW_CHAR_NARROW,
    LW_CHAR_WIDE,    /* Two columns of a terminal. */
    LW_CHAR_MARK,    /* Drawn as part of the character before it. */
    LW_CHAR_CONTROL, /* Invisible, or able to move the cursor or reorder text. */
};

enum {
    LW_UTF8_LONGEST = 4 /* Bytes of one character. */
};

/* Neither a surrogate nor past U+10FFFF. */
static inline bool lw_utf8_can_encode(uint32_t code)
{
    return code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
}

/* Whether a byte follows the first of its character. */
static inline bool lw_utf8_continues(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* Writes a character, or U+FFFD for one that cannot be encoded, and returns where it ends. It is
 * inline for the adapters, which see only the library's exports. */
static inline char *lw_utf8_encode(char *to, uint32_t code)
{
    static const unsigned char leads[LW_UTF8_LONGEST] = {0, 0xc0, 0xe0, 0xf0};
    code = lw_utf8_can_encode(code) ? code : 0xfffd;
    int more = (code > 0x7f) + (code > 0x7ff) + (code > 0xffff);
    *to++ = (char)(leads[more] | code >> 6 * more);
    while (more--)
        *to++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return to;
}

/* Decodes the first character of a terminated string, and returns its size. A byte that starts no
 * well-formed sequence (overlong, a surrogate, past U+10FFFF, cut short) gives LW_UTF8_INVALID
 * and a size of 1. */
size_t lw_utf8_decode(const char *text, uint32_t *code);

/* LW_UTF8_INVALID counts as a control. */
enum lw_char_class lw_char_classify(uint32_t code);

#endif
