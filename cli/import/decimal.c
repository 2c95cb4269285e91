#include "cli/import/decimal.h"

enum {
    LARGEST_EXPONENT = 1 << 28 /* Far past the digits that a token can have. */
};

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && is_digit(*at))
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

bool decimal_parse(const char *text, size_t length, int shift, int64_t *value)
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
