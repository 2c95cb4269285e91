#include "message.h"

#include "base/prefix.h"

#include <string.h>

#define BLANKS " \t\r\n"

/* Where the line's own words end. A source location takes the rest of its line. */
static size_t length_before_location(const char *line, size_t length)
{
    const char *location = memmem(line, length, "Exception from ", strlen("Exception from "));
    if (!location && memmem(line, length, "' failed at ", strlen("' failed at ")))
        location = memmem(line, length, "Check '", strlen("Check '"));
    return location ? (size_t)(location - line) : length;
}

static void add_words(struct text *text, const char *line, size_t length)
{
    for (size_t at = strspn(line, BLANKS); at < length; at += strspn(line + at, BLANKS)) {
        size_t word = strcspn(line + at, BLANKS);
        word = word < length - at ? word : length - at;
        text_separate(text, " ");
        text_add(text, "%.*s", (int)word, line + at);
        at += word;
    }
}

struct text message_shorten(const char *message)
{
    struct text text = {0}, check = {0};
    for (const char *line = message; *(line += strspn(line, BLANKS));) {
        size_t length = strcspn(line, "\n");
        size_t marker = lw_starts_with(line, "-- ") ? 3 : 0;
        if (!lw_starts_with(line, "FrontEnd API failed with ") && !lw_starts_with(line, "Summary:"))
            add_words(&text, line + marker, length_before_location(line + marker, length - marker));
        const char *place = memmem(line, length, " failed at ", strlen(" failed at "));
        if (place) {
            check = (struct text){0};
            add_words(&check, line, (size_t)(place - line) + strlen(" failed"));
        }
        line += length;
    }
    if (text.length)
        return text;
    /* A failed check with no words of its own is all that there is to tell. */
    if (!check.length)
        text_add(&check, "OpenVINO gives no reason");
    return check;
}
