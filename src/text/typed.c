#include "text/typed.h"

#include "text/ascii.h"

#include <math.h>

enum {
    LARGEST_EXPONENT = 400
};

/* `digits` times ten to the `exponent`. */
struct decimal {
    uint64_t digits;
    int64_t exponent;
    bool is_rounded;
};

struct unit {
    const char *names;
    double size;
};

const char *lw_skip_blanks(const char *text)
{
    for (;;) {
        if (lw_is_blank(*text))
            text++;
        else if (strncmp(text, "\xc2\xa0", 2) == 0)
            text += 2;
        else if (strncmp(text, "\xe2\x80\xaf", 3) == 0)
            text += 3;
        else
            return text;
    }
}

static bool is_at_end(const char *text)
{
    return !*lw_skip_blanks(text);
}

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

static const char *add_digits(const char *text, struct decimal *number, bool is_fraction)
{
    for (; lw_is_digit(*text); text++) {
        uint64_t digit = (uint64_t)(*text - '0');
        number->is_rounded |= number->digits > (UINT64_MAX - digit) / 10;
        if (!number->is_rounded)
            number->digits = number->digits * 10 + digit;
        number->exponent += (int)number->is_rounded - (int)is_fraction;
    }
    return text;
}

static const char *add_exponent(const char *text, struct decimal *number)
{
    if (lw_lower(*text) != 'e')
        return text;
    const char *at = text + 1 + lw_is_one_of(text[1], "+-");
    if (!lw_is_digit(*at))
        return text;
    int exponent = 0;
    for (; lw_is_digit(*at); at++)
        if (exponent < LARGEST_EXPONENT)
            exponent = exponent * 10 + *at - '0';
    number->exponent += text[1] == '-' ? -exponent : exponent;
    return at;
}

/* Advances *text past a number and the blanks around it. Before a unit, "1,500" could as well be
 * one and a half, so only a plain number may have `commas`. */
static bool scan_decimal(const char **text, struct decimal *number, bool commas)
{
    const char *at = lw_skip_blanks(*text);
    at += *at == '+';
    *number = (struct decimal){0};
    size_t leading = count_digits(at);
    if (!leading && !(*at == '.' && lw_is_digit(at[1])))
        return false;
    bool may_group = leading <= 3 && lw_is_one_of(*at, "123456789");
    at = add_digits(at, number, false);
    while (may_group && lw_is_one_of(*at, commas ? "_," : "_") && count_digits(at + 1) == 3)
        at = add_digits(at + 1, number, false);
    if (*at == '.')
        at = add_digits(at + 1, number, true);
    *text = lw_skip_blanks(add_exponent(at, number));
    return true;
}

/* It divides for a fraction, since a power of ten is exact and its inverse is not. */
static double value_of(struct decimal number)
{
    double scale = pow(10, fabs((double)number.exponent)), digits = (double)number.digits;
    return !number.digits ? 0 : number.exponent < 0 ? digits / scale : digits * scale;
}

bool lw_parse_whole(const char *text, uint64_t *value)
{
    struct decimal number;
    /* No fraction is dropped, not even zeros: in much of the world "1.000" is a thousand. */
    if (!scan_decimal(&text, &number, true) || *text || number.is_rounded || number.exponent < 0)
        return false;
    for (*value = number.digits; number.exponent > 0; number.exponent--) {
        if (*value > UINT64_MAX / 10)
            return false;
        *value *= 10;
    }
    return true;
}

bool lw_parse_number(const char *text, double *value)
{
    struct decimal number;
    if (!scan_decimal(&text, &number, true) || *text)
        return false;
    *value = value_of(number);
    return isfinite(*value);
}

/* Advances *text past a unit, and gives its size, or 0 for none of `units`. */
static double scan_unit(const char **text, const struct unit *units)
{
    const char *name = *text;
    while (**text && lw_skip_blanks(*text) == *text && !lw_is_digit(**text) && **text != '.')
        ++*text;
    while (units->names && !lw_is_among(name, (size_t)(*text - name), units->names))
        units++;
    return units->size;
}

bool lw_parse_size(const char *text, uint64_t *bytes)
{
    static const struct unit units[] = {{"b byte bytes", 1},     {"k kb ki kib", 0x1p10},
                                        {"m mb mi mib", 0x1p20}, {"g gb gi gib", 0x1p30},
                                        {"t tb ti tib", 0x1p40}, {NULL, 0}};
    struct decimal number;
    if (!scan_decimal(&text, &number, false))
        return false;
    double unit = *text ? scan_unit(&text, units) : 1, size = value_of(number) * unit;
    if (unit == 0 || !is_at_end(text) || !(size < 0x1p63) || (unit == 1 && number.exponent < 0))
        return false;
    *bytes = (uint64_t)llround(size);
    return true;
}

bool lw_parse_duration(const char *text, int64_t *ns)
{
    static const struct unit units[] = {
        {"ns nsec nsecs nanosecond nanoseconds", 1},
        {"us \xc2\xb5s \xce\xbcs usec usecs microsecond microseconds", 1e3},
        {"ms msec msecs millisecond milliseconds", 1e6},
        {"s sec secs second seconds", 1e9},
        {"m min mins minute minutes", 60e9},
        {"h hr hrs hour hours", 3600e9},
        {"d day days", 86400e9},
        {NULL, 0}};
    double total = 0, last_unit = INFINITY;
    do {
        struct decimal number;
        if (!scan_decimal(&text, &number, false))
            return false;
        bool is_bare_zero = !number.digits && !*text && isinf(last_unit);
        double unit = is_bare_zero ? 1 : scan_unit(&text, units);
        if (unit == 0 || unit >= last_unit)
            return false;
        total += value_of(number) * unit;
        last_unit = unit;
    } while (!is_at_end(text));
    *ns = llround(fmin(total, 0x1p62));
    return true;
}

bool lw_parse_percent(const char *text, double *percent)
{
    struct decimal number;
    if (!scan_decimal(&text, &number, false) || !lw_is_word(text, "% percent"))
        return false;
    *percent = value_of(number);
    return isfinite(*percent);
}

bool lw_parse_switch(const char *text, uint64_t *value)
{
    *value = lw_is_word(text, "1 on true yes y");
    return *value || lw_is_word(text, "0 off false no n");
}

bool lw_is_word(const char *text, const char *words)
{
    const char *word = lw_skip_blanks(text), *end = word;
    while (*end && lw_skip_blanks(end) == end)
        end++;
    return is_at_end(end) && lw_is_among(word, (size_t)(end - word), words);
}

const char *lw_path_after_home(const char *path)
{
    return path[0] == '~' && (!path[1] || path[1] == '/' || path[1] == '\\') ? path + 1 : NULL;
}
