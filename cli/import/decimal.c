#include "cli/import/decimal.h"

#include "text/ascii.h"

enum {
    MOST_DIGITS = 19,          /* That always fit 64 bits. */
    LARGEST_EXPONENT = 1 << 28 /* Far past the digits that a token can have. */
};

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && lw_is_digit(*at))
        at++;
    return at;
}

static bool parse_exponent(const char *at, const char *end, int64_t *exponent)
{
    *exponent = 0;
    if (at == end)
        return true;
    if ((*at++ | ' ') != 'e' || at == end)
        return false;
    bool is_negative = *at == '-';
    at += is_negative || *at == '+';
    if (at == end || skip_digits(at, end) != end)
        return false;
    for (; at < end && *exponent < LARGEST_EXPONENT; at++)
        *exponent = *exponent * 10 + (*at - '0');
    *exponent = is_negative ? -*exponent : *exponent;
    return true;
}

static bool parse_any(const char *text, size_t length, int shift, int64_t *value)
{
    const char *end = text + length;
    bool is_negative = length && *text == '-';
    const char *at = text + is_negative, *point = skip_digits(at, end);
    const char *last = point < end && *point == '.' ? skip_digits(point + 1, end) : point;
    int64_t digits; /* Those that stand before the result's point. */
    if (point == at || !parse_exponent(last, end, &digits))
        return false;
    digits += (point - at) + shift;
    int64_t whole = 0;
    for (; digits > 0 && (at < last || whole); digits--) {
        at += at == point && at < last;
        if (whole > DECIMAL_LIMIT / 10)
            return false;
        whole = whole * 10 + (at < last ? *at++ - '0' : 0);
    }
    at += at == point && at < last;
    whole += digits == 0 && at < last && *at >= '5';
    *value = is_negative ? -whole : whole;
    return whole <= DECIMAL_LIMIT;
}

static const char *add_digits(const char *at, const char *end, uint64_t *whole)
{
    for (; at < end && lw_is_digit(*at); at++)
        *whole = *whole * 10 + (uint64_t)(*at - '0');
    return at;
}

/* Nearly every number has no sign and no exponent, and needs no rounding. */
bool decimal_parse(const char *text, size_t length, int shift, int64_t *value)
{
    uint64_t whole = 0;
    const char *end = text + length, *point = add_digits(text, end, &whole);
    const char *last = point < end && *point == '.' ? add_digits(point + 1, end, &whole) : point;
    ptrdiff_t zeros = shift - (last > point ? last - point - 1 : 0);
    if (point == text || last != end || zeros < 0 || point - text + shift > MOST_DIGITS)
        return parse_any(text, length, shift, value);
    while (zeros--)
        whole *= 10;
    *value = (int64_t)whole;
    return whole <= (uint64_t)DECIMAL_LIMIT;
}
