#include "cli/options/bench_sweep.h"

#include "cli/cli.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define BLANKS " \t"

enum {
    MOST_DIGITS = 18 /* Sums of two such numbers fit in 64 bits. */
};

/* Decimals are kept whole, so that a step of 0.1 adds no error. */
struct number {
    const char *digits;
    size_t whole, places; /* Digits before and after the point. */
    bool is_negative;
};

enum {
    FROM,
    TO,
    STEP,
    MOST_PARTS
};

static bool add_value(struct cli_sweep *sweep, const char *value)
{
    if (sweep->values.count == CLI_MAX_CANDIDATES)
        return CLI_REFUSE("--sweep has too many values for '%s': bench takes from 1 to %d "
                          "candidates",
                          sweep->key, CLI_MAX_CANDIDATES);
    return cli_texts_adopt(&sweep->values, strdup(value));
}

/* Returns what follows it, or null if there is none. */
static const char *read_number(const char *text, struct number *number)
{
    *number = (struct number){.is_negative = *text == '-'};
    number->digits = text + number->is_negative;
    number->whole = strspn(number->digits, DIGITS);
    const char *rest = number->digits + number->whole;
    if (*rest == '.')
        number->places = strspn(rest + 1, DIGITS);
    return number->whole ? rest + (number->places ? number->places + 1 : 0) : NULL;
}

/* Returns how many numbers are joined by "..", or 0 if the text is anything else. */
static size_t read_range(const char *text, struct number parts[static MOST_PARTS])
{
    for (size_t count = 1; count <= MOST_PARTS; count++, text += 2) {
        text = read_number(text, &parts[count - 1]);
        if (text && !*text)
            return count;
        if (!text || strncmp(text, "..", 2) != 0)
            break;
    }
    return 0;
}

static int64_t scaled(const struct number *number, size_t places)
{
    int64_t value = 0;
    for (size_t i = 0; i < number->whole + places; i++) {
        bool is_typed = i < number->whole + number->places;
        value = value * 10 + (is_typed ? number->digits[i + (i >= number->whole)] - '0' : 0);
    }
    return number->is_negative ? -value : value;
}

static bool add_number(struct cli_sweep *sweep, int64_t value, int width, int places)
{
    char digits[MOST_DIGITS + 2], text[sizeof digits + 2];
    int whole =
        snprintf(digits, sizeof digits, "%0*" PRId64, width + places, imaxabs(value)) - places;
    snprintf(text, sizeof text, "%s%.*s%s%s", value < 0 ? "-" : "", whole, digits,
             places ? "." : "", digits + whole);
    return add_value(sweep, text);
}

/* As in a shell's {01..10}, an end with a leading zero gives every value its width. */
static bool add_range(struct cli_sweep *sweep, const char *text, const struct number *parts,
                      size_t count)
{
    size_t places = 0, whole = 0, width = 1;
    for (size_t i = 0; i < count; i++) {
        places = parts[i].places > places ? parts[i].places : places;
        whole = parts[i].whole > whole ? parts[i].whole : whole;
        if (i != STEP && *parts[i].digits == '0' && parts[i].whole > width)
            width = parts[i].whole;
    }
    if (whole + places > MOST_DIGITS)
        return CLI_REFUSE("a range of --sweep takes up to %d digits, not '%s'", MOST_DIGITS, text);
    int64_t step = count > STEP ? imaxabs(scaled(&parts[STEP], places)) : !places;
    if (step == 0)
        return CLI_REFUSE("the range '%s' needs a step above 0, as in --sweep %s=0..1..0.25", text,
                          sweep->key);
    int64_t from = scaled(&parts[FROM], places), to = scaled(&parts[TO], places);
    for (int64_t gone = 0; gone <= imaxabs(to - from); gone += step)
        if (!add_number(sweep, from < to ? from + gone : from - gone, (int)width, (int)places))
            return false;
    return true;
}

static bool is_of_flag(const struct cli_sweep *sweep, const char *flag)
{
    return strncmp(sweep->key, flag, strlen(flag)) == 0;
}

/* One value of a model's --range is a range itself. */
static bool add_item(struct cli_sweep *sweep, const char *item)
{
    struct number parts[MOST_PARTS];
    size_t count = is_of_flag(sweep, "range:") ? 0 : read_range(item, parts);
    return count > 1 ? add_range(sweep, item, parts, count) : add_value(sweep, item);
}

/* Copies up to the next comma that is not escaped, nor inside the brackets of a shape or values. */
static const char *copy_item(const struct cli_sweep *sweep, const char *from, char *to)
{
    bool has_lists = is_of_flag(sweep, "shape:") || is_of_flag(sweep, "input:");
    size_t depth = 0;
    for (; *from && (*from != ',' || depth); from++) {
        if (*from == '\\' && from[1] == ',')
            from++;
        if (has_lists && strchr("[(", *from))
            depth++;
        else if (depth && strchr("])", *from))
            depth--;
        *to++ = *from;
    }
    *to = '\0';
    return from;
}

/* The space of "1, 2" is not part of a value, but a value of nothing else stays. */
static bool add_items(struct cli_sweep *sweep, const char *list)
{
    char *item = malloc(strlen(list) + 1);
    bool added = item || CLI_REFUSE("out of memory");
    for (const char *at = list; item && added; at++) {
        bool follows_comma = at > list;
        at = copy_item(sweep, at, item);
        const char *trimmed = item + strspn(item, BLANKS);
        added = add_item(sweep, follows_comma && *trimmed ? trimmed : item);
        if (!*at)
            break;
    }
    free(item);
    return added;
}

bool cli_sweep_add(struct cli_bench_options *options, const char *text)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1])
        return CLI_REFUSE(
            "--sweep takes KEY=A,B,C, such as threads=1,2,4 or threads=1..8, not '%s'", text);
    if (options->sweep_count == CLI_MAX_SWEEPS)
        return CLI_REFUSE("bench takes at most %d sweeps", CLI_MAX_SWEEPS);
    char *key = strndup(text, (size_t)(equals - text));
    if (!key)
        return CLI_REFUSE("out of memory");
    struct cli_sweep *sweep = &options->sweeps[options->sweep_count++];
    sweep->key = key;
    for (const struct cli_sweep *earlier = options->sweeps; earlier < sweep; earlier++)
        if (strcmp(earlier->key, key) == 0)
            return CLI_REFUSE("--sweep is given twice for '%s'", key);
    return add_items(sweep, equals + 1);
}

void cli_sweep_free(struct cli_sweep *sweep)
{
    for (size_t i = 0; i < sweep->values.count; i++)
        free((char *)sweep->values.items[i]);
    free(sweep->values.items);
    free(sweep->key);
}
