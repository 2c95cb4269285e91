#include "worker/inputs/names.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

struct word {
    const char *start;
    size_t length; /* 0 after the last one. */
};

static struct word word_at(const char *rest)
{
    while (*rest && !isalpha((unsigned char)*rest))
        rest++;
    size_t length = 0;
    while (isupper((unsigned char)rest[length]))
        length++;
    while (islower((unsigned char)rest[length]))
        length++;
    return (struct word){rest, length};
}

static struct word word_after(struct word word)
{
    return word_at(word.start + word.length);
}

static struct word singular(struct word word)
{
    word.length -= word.length > 1 && tolower((unsigned char)word.start[word.length - 1]) == 's';
    return word;
}

static bool are_equal(struct word a, struct word b)
{
    return a.length == b.length && strncasecmp(a.start, b.start, a.length) == 0;
}

static bool is_among(struct word word, const char *words)
{
    for (struct word each = word_at(words); each.length; each = word_after(each))
        if (are_equal(word, each))
            return true;
    return false;
}

bool name_has_word(const char *name, const char *words)
{
    for (struct word word = word_at(name); word.length; word = word_after(word))
        if (is_among(word, words))
            return true;
    return false;
}

size_t name_shared_words(const char *name, const char *other, const char *ignored)
{
    size_t count = 0;
    for (struct word word = word_at(name); word.length; word = word_after(word)) {
        struct word each = word_at(other);
        while (each.length && !are_equal(singular(word), singular(each)))
            each = word_after(each);
        count += each.length && !is_among(word, ignored);
    }
    return count;
}

bool name_is_useful(const char *axis)
{
    if (!word_at(axis).length || strpbrk(axis, "+*/()?") || strstr(axis, " - "))
        return false;
    bool is_symbol = strchr("sud", axis[0]) && axis[1] && !axis[1 + strspn(axis + 1, "0123456789")];
    bool is_numbered = isdigit((unsigned char)axis[strlen(axis) - 1]);
    return !is_symbol && strncmp(axis, "p2o.", 4) != 0 &&
           !name_has_word(axis, "unk unknown none dynamic dyn") &&
           !(is_numbered && name_has_word(axis, "dim dimension axis axes"));
}

bool name_is_shared(const char *axis)
{
    static const char *const blanks[] = {"", "?", "-1", "none", "unk", "unknown", "dynamic"};
    for (size_t i = 0; i < sizeof blanks / sizeof *blanks; i++)
        if (strcasecmp(axis, blanks[i]) == 0)
            return false;
    return true;
}

bool name_is_past(const struct input *input)
{
    return input->element && input->declared.rank >= 3 &&
           name_has_word(input->name, "past pkv kv cache cached");
}

bool name_is_mask(const struct input *input)
{
    return strcasestr(input->name, "mask") != NULL;
}
