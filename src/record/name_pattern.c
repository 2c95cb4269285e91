#include "record/name_pattern.h"

#include "base/hash.h"
#include "format/name.h"
#include "text/ascii.h"

#include <stdbool.h>

enum {
    SHORTEST_HEX_ID = 4,
    SHORTEST_ID_OF_LETTERS = 8, /* Shorter ones, such as "face", are words outside a UUID. */
    LONGEST_FORM = 64
};

static bool is_letter_up_to(char byte, char last)
{
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= last;
}

static bool is_of_word(char byte)
{
    return lw_is_alphanumeric(byte) || byte & 0x80;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_of_word(text[length]))
        length++;
    return length;
}

/* Whether the whole word varies, as "7f3a" and "x9Kq2" do and "layer12" does not. */
static bool is_id(const char *word, size_t length, bool follows_dash)
{
    size_t numbers = 0;
    bool is_hex = length >= SHORTEST_HEX_ID;
    for (size_t i = 0; i < length; i++) {
        numbers += lw_is_digit(word[i]) && (i == 0 || !lw_is_digit(word[i - 1]));
        is_hex &= lw_is_digit(word[i]) || is_letter_up_to(word[i], 'f');
    }
    if (numbers > 1 || strncmp(word, "0x", 2) == 0)
        return true;
    return is_hex &&
           (numbers || length >= SHORTEST_ID_OF_LETTERS || follows_dash || word[length] == '-');
}

/* The parts of a UUID, an address, a time or a fraction make one star. */
static size_t add_star(char *text, size_t length)
{
    if (length >= 2 && text[length - 2] == '*' && strchr("-.:", text[length - 1]))
        return length - 1;
    if (length == 0 || text[length - 1] != '*')
        text[length++] = '*';
    return length;
}

/* Returns whether anything became a star. So does all that follows LW_PATTERN_LIMIT. */
static bool replace_ids(const char *name, char *text)
{
    bool varies = false;
    size_t length = 0;
    const char *at = name;
    for (const char *word_end = name; *at && length <= LW_PATTERN_LIMIT;) {
        size_t word = at < word_end ? 0 : word_length(at);
        bool whole = word && is_id(at, word, at > name && at[-1] == '-');
        word_end = word ? at + word : word_end;
        if (whole || lw_is_digit(*at)) {
            length = add_star(text, length);
            varies = true;
        } else {
            text[length++] = *at;
        }
        at += whole ? word : 1;
    }
    text[length] = '\0';
    if (length <= LW_PATTERN_LIMIT)
        return varies;
    text[add_star(text, lw_text_kept_length(text, LW_PATTERN_LIMIT))] = '\0';
    return true;
}

/* With the byte that ends it, or 0 if nothing follows that. */
static size_t first_word_length(const char *text)
{
    size_t length = 0;
    while (text[length] && !is_of_word(text[length]))
        length++;
    length += word_length(text + length);
    return text[length] && text[length + 1] ? length + 1 : 0;
}

static uint64_t form_of(const char *name)
{
    size_t length = strnlen(name, LONGEST_FORM);
    uint64_t kinds = 0;
    for (size_t i = 0; i < length; i++) {
        if (!is_of_word(name[i]))
            kinds |= 1;
        else if (lw_is_digit(name[i]))
            kinds |= 2;
        else if (name[i] < 'a')
            kinds |= 4;
    }
    return length << 3 | kinds;
}

static void set_pattern(struct lw_name_patterns *patterns, enum lw_likeness likeness, size_t length)
{
    patterns->length[likeness] = length;
    patterns->id[likeness] =
        length ? (uint32_t)lw_hash_bytes(patterns->text, length, likeness) | 1 : 0;
}

void lw_name_patterns_find(struct lw_name_patterns *patterns, const char *name)
{
    bool has_ids = replace_ids(name, patterns->text);
    set_pattern(patterns, LW_ALIKE_BUT_FOR_IDS, has_ids ? strlen(patterns->text) : 0);
    set_pattern(patterns, LW_ALIKE_FIRST_WORD, first_word_length(patterns->text));
    patterns->length[LW_ALIKE_IN_FORM] = 0;
    patterns->id[LW_ALIKE_IN_FORM] = (uint32_t)lw_hash_mix(form_of(name) + 1) | 1;
}

const char *lw_name_patterns_merged(struct lw_name_patterns *patterns, enum lw_likeness likeness)
{
    size_t length = patterns->length[likeness];
    if (likeness != LW_ALIKE_BUT_FOR_IDS)
        length = add_star(patterns->text, length);
    memcpy(patterns->text + length, LW_MERGED_SUFFIX, sizeof LW_MERGED_SUFFIX);
    return patterns->text;
}
