/* As fnmatch, without named classes such as [:digit:]. Windows's own matcher has no sets. */
#include "os/os.h"

static unsigned char take_literal(const char **pattern)
{
    *pattern += (*pattern)[0] == '\\' && (*pattern)[1];
    return (unsigned char)*(*pattern)++;
}

/* `set` follows a '['. Returns what follows its ']', or null if it has none. */
static const char *read_set(const char *set, unsigned char byte, bool *holds_byte)
{
    bool is_negated = *set == '!' || *set == '^';
    set += is_negated;
    *holds_byte = is_negated;
    for (const char *first = set; *set && (*set != ']' || set == first);) {
        unsigned char low = take_literal(&set), high = low;
        if (set[0] == '-' && set[1] && set[1] != ']') {
            set++;
            high = take_literal(&set);
        }
        if (low <= byte && byte <= high)
            *holds_byte = !is_negated;
    }
    return *set ? set + 1 : NULL;
}

/* Returns what follows the pattern's first item if that matches, or else null. */
static const char *match_byte(const char *pattern, unsigned char byte)
{
    bool holds_byte;
    const char *after_set = *pattern == '[' ? read_set(pattern + 1, byte, &holds_byte) : NULL;
    if (after_set)
        return holds_byte ? after_set : NULL;
    if (*pattern == '?')
        return pattern + 1;
    return take_literal(&pattern) == byte ? pattern : NULL;
}

/* After a mismatch, the latest star takes one more byte. */
bool lw_os_wildcard_matches(const char *pattern, const char *text)
{
    const char *after_star = NULL, *after_starred = NULL;
    while (*text || *pattern == '*') {
        if (*pattern == '*') {
            after_star = ++pattern;
            after_starred = text;
        } else if ((pattern = match_byte(pattern, (unsigned char)*text))) {
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++after_starred;
        } else {
            return false;
        }
    }
    return !*pattern;
}
