#include "worker/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void text_add(struct text *text, const char *format, ...)
{
    size_t room = sizeof text->bytes - text->length;
    va_list arguments;
    va_start(arguments, format);
    int wanted = vsnprintf(text->bytes + text->length, room, format, arguments);
    va_end(arguments);
    if (wanted >= 0 && (size_t)wanted < room) {
        text->length += (size_t)wanted;
        return;
    }
    text->length = sizeof text->bytes - 1;
    memcpy(text->bytes + sizeof text->bytes - sizeof "...", "...", sizeof "...");
}

void text_separate(struct text *text, const char *separator)
{
    if (text->length)
        text_add(text, "%s", separator);
}

void text_add_shape(struct text *text, const struct worker_shape *shape)
{
    if (shape->rank == 0)
        text_add(text, "scalar");
    for (size_t axis = 0; axis < shape->rank; axis++)
        text_add(text, "%s%" PRId64, axis ? "x" : "", shape->sizes[axis]);
}

static bool is_plain_word(const char *word)
{
    while (isalnum((unsigned char)*word) || (*word && strchr("_-+.,:/@%", *word)))
        word++;
    return *word == '\0';
}

void text_add_flag(struct text *text, const char *flag, const char *name, const char *value)
{
    if (is_plain_word(name)) {
        text_add(text, "--%s %s=%s", flag, name, value);
        return;
    }
    text_add(text, "--%s '", flag);
    for (; *name; name++) {
        if (*name == '\'')
            text_add(text, "'\\''");
        else
            text_add(text, "%c", *name);
    }
    text_add(text, "=%s'", value);
}
