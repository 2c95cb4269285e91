/* Protobuf's encoding. A message is built from its end, so that each size is known before it is
 * written: each function takes the first byte so far, and returns the new one. */
#ifndef LW_RENDER_DOCUMENT_PROTOBUF_H
#define LW_RENDER_DOCUMENT_PROTOBUF_H

#include "base/utf8.h"

#include <string.h>

enum lw_proto_wire_type {
    LW_PROTO_VARINT = 0,
    LW_PROTO_EIGHT_BYTES = 1,
    LW_PROTO_SIZED = 2
};

static inline char *lw_proto_varint(char *at, uint64_t value)
{
    char *first = at - (70 - __builtin_clzll(value | 1)) / 7;
    for (char *byte = first; byte < at - 1; value >>= 7)
        *byte++ = (char)(value | 0x80);
    at[-1] = (char)value;
    return first;
}

static inline char *lw_proto_tag(char *at, unsigned field, enum lw_proto_wire_type type)
{
    return lw_proto_varint(at, (uint64_t)field << 3 | type);
}

static inline char *lw_proto_number(char *at, unsigned field, uint64_t value)
{
    return lw_proto_tag(lw_proto_varint(at, value), field, LW_PROTO_VARINT);
}

/* Makes one field of the bytes from `at` to `end`. */
static inline char *lw_proto_enclose(char *at, unsigned field, const char *end)
{
    return lw_proto_tag(lw_proto_varint(at, (uint64_t)(end - at)), field, LW_PROTO_SIZED);
}

/* A string is UTF-8, so each invalid byte becomes U+FFFD. It is cut to `limit` bytes, and that
 * many before `at` may be overwritten. */
static inline char *lw_proto_text(char *at, unsigned field, const char *text, size_t limit)
{
    char *start = at - limit, *to = start;
    while (*text && to + LW_UTF8_LONGEST <= at) {
        uint32_t code;
        text += lw_utf8_decode(text, &code);
        to = lw_utf8_encode(to, code);
    }
    size_t length = (size_t)(to - start);
    return lw_proto_enclose(memmove(at - length, start, length), field, at);
}

#endif
