#include "cli/json/indents.h"

#include <string.h>

size_t json_unindent(char *copy, const char *text, size_t size)
{
    char *to = copy;
    for (const char *end = text + size; text < end;) {
        const char *line_break = memchr(text, '\n', (size_t)(end - text));
        const char *next = line_break ? line_break + 1 : end;
        to = mempcpy(to, text, (size_t)(next - text));
        for (text = next; text < end && *text == ' '; text++)
            ;
    }
    return (size_t)(to - copy);
}

size_t json_offset_before_tail(const char *text, size_t size, const char *tail, size_t tail_size)
{
    while (tail_size)
        tail_size -= text[--size] == tail[tail_size - 1];
    return size;
}
