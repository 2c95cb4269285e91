#include "base/utf8.h"

#include <stdlib.h>

struct char_range {
    uint32_t first, last;
};

#include "base/char_ranges.inc"

size_t lw_utf8_decode(const char *text, uint32_t *code)
{
    static const uint32_t smallest_of_size[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80) {
        *code = bytes[0];
        return 1;
    }
    *code = LW_UTF8_INVALID;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 1;

    size_t size = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t value = bytes[0] & (0x7fu >> size);
    for (size_t i = 1; i < size; i++) {
        if (!lw_utf8_continues(text[i]))
            return 1;
        value = value << 6 | (bytes[i] & 0x3fu);
    }
    if (value < smallest_of_size[size] || !lw_utf8_can_encode(value))
        return 1;
    *code = value;
    return size;
}

static int compare_to_range(const void *key, const void *element)
{
    uint32_t code = *(const uint32_t *)key;
    const struct char_range *range = element;
    return (code > range->last) - (code < range->first);
}

#define IN_RANGES(code, ranges) \
    bsearch(&(code), ranges, sizeof(ranges) / sizeof *(ranges), sizeof *(ranges), compare_to_range)

enum lw_char_class lw_char_classify(uint32_t code)
{
    if (code >= 0x20 && code < 0x7f)
        return LW_CHAR_NARROW;
    if (code == LW_UTF8_INVALID || IN_RANGES(code, control_ranges))
        return LW_CHAR_CONTROL;
    if (IN_RANGES(code, mark_ranges))
        return LW_CHAR_MARK;
    return IN_RANGES(code, wide_ranges) ? LW_CHAR_WIDE : LW_CHAR_NARROW;
}
