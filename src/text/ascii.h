/* Classes of characters, the same in every locale. */
#ifndef LW_TEXT_ASCII_H
#define LW_TEXT_ASCII_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

static inline bool lw_is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool lw_is_upper(char byte)
{
    return byte >= 'A' && byte <= 'Z';
}

static inline bool lw_is_lower(char byte)
{
    return byte >= 'a' && byte <= 'z';
}

static inline bool lw_is_letter(char byte)
{
    return lw_is_upper(byte) || lw_is_lower(byte);
}

static inline bool lw_is_alphanumeric(char byte)
{
    return lw_is_letter(byte) || lw_is_digit(byte);
}

static inline bool lw_is_blank(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/* A NUL is in no set. */
static inline bool lw_is_one_of(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static inline char lw_lower(char byte)
{
    return (char)(lw_is_upper(byte) ? byte - 'A' + 'a' : byte);
}

/* Whether `length` bytes are, in any case, one of `words`, which have a space between them. */
static inline bool lw_is_among(const char *text, size_t length, const char *words)
{
    while (*words) {
        size_t same = 0;
        while (same < length && words[same] && words[same] != ' ' &&
               lw_lower(text[same]) == lw_lower(words[same]))
            same++;
        words += same;
        if (same == length && (*words == ' ' || !*words))
            return true;
        while (*words && *words++ != ' ')
            continue;
    }
    return false;
}

#endif
