#include "render/document/number.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

struct lw_decimal lw_decimal_round(double value, int count)
{
    char text[48];
    snprintf(text, sizeof text, "%.*e", count - 1, fabs(value));
    /* Counting from the ends steps over the locale's decimal point, whatever its length. */
    const char *exponent = strrchr(text, 'e');
    struct lw_decimal decimal = {.digits = {text[0]},
                                 .exponent = (int)strtol(exponent + 1, NULL, 10)};
    memcpy(decimal.digits + 1, exponent - (count - 1), (size_t)count - 1);
    return decimal;
}

void lw_write_unsigned(struct lw_buffer *out, uint64_t value)
{
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    lw_write(out, digits + first, sizeof digits - first);
}

void lw_write_signed(struct lw_buffer *out, int64_t value)
{
    if (value < 0)
        lw_write_char(out, '-');
    lw_write_unsigned(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void lw_write_rounded(struct lw_buffer *out, double value)
{
    if (fabs(value) < 0x1p63) {
        lw_write_signed(out, llround(value));
        return;
    }
    char text[DBL_MAX_10_EXP + 3];
    snprintf(text, sizeof text, "%.0f", value);
    lw_write_text(out, text);
}

/* Most figures are whole or were rounded to a few places, and printf would take most of the time.
 */
static bool short_decimal(double magnitude, struct lw_decimal *decimal)
{
    enum {
        MOST_PLACES = 9
    };
    uint64_t power = 1;
    for (int places = 0; places <= MOST_PLACES; places++, power *= 10) {
        double scale = (double)power;
        if (magnitude * scale >= 1e15)
            break;
        uint64_t whole = (uint64_t)(magnitude * scale + 0.5);
        if ((double)whole / scale != magnitude)
            continue;
        int length = 1;
        for (uint64_t rest = whole; rest >= 10; rest /= 10)
            length++;
        *decimal = (struct lw_decimal){.exponent = length - 1 - places};
        for (; length-- > 0; whole /= 10)
            decimal->digits[length] = (char)('0' + whole % 10);
        return true;
    }
    return false;
}

static struct lw_decimal exact_decimal(double value)
{
    struct lw_decimal known;
    if (short_decimal(fabs(value), &known))
        return known;
    for (int count = DBL_DIG; count < DBL_DECIMAL_DIG; count++) {
        struct lw_decimal decimal = lw_decimal_round(value, count);
        char text[48]; /* With no decimal point, strtod reads it the same in every locale. */
        snprintf(text, sizeof text, "%se%d", decimal.digits, decimal.exponent - (count - 1));
        if (strtod(text, NULL) == fabs(value))
            return decimal;
    }
    return lw_decimal_round(value, DBL_DECIMAL_DIG);
}

/* Writes the digits with `whole` of them before the point, and no zeros at the end after it. */
static void write_with_point(struct lw_buffer *out, const char *digits, int whole)
{
    int length = (int)strlen(digits);
    while (length > 1 && digits[length - 1] == '0')
        length--;
    for (int i = whole > 0 ? 0 : whole - 1; i < length || i < whole; i++) {
        if (i == whole)
            lw_write_char(out, '.');
        lw_write(out, i >= 0 && i < length ? &digits[i] : "0", 1);
    }
}

void lw_write_real(struct lw_buffer *out, double value)
{
    struct lw_decimal decimal = exact_decimal(value);
    if (value < 0)
        lw_write_char(out, '-');
    if (decimal.exponent >= -5 && decimal.exponent <= DBL_DIG) {
        write_with_point(out, decimal.digits, decimal.exponent + 1);
        return;
    }
    write_with_point(out, decimal.digits, 1);
    lw_write_char(out, 'e');
    lw_write_signed(out, decimal.exponent);
}
