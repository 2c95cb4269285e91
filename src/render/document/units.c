#include "render/document/units.h"

#include "render/document/number.h"

#include <math.h>

struct unit {
    const char *suffix;
    double size;
    double limit; /* From this many, rounded, the next unit takes over. 0 for the last unit. */
    int padding;
};

static const struct unit time_units[] = {
    {" ns", 1, 999.5, 0},  {" µs", 1e3, 999.5, 0},   {" ms", 1e6, 999.5, 0},
    {" s", 1e9, 999.5, 1}, {" h", 3600e9, 99.95, 1}, {" d", 86400e9, 0, 1},
};

static const struct unit byte_units[] = {
    {" B", 1, 999.5, 2},        {" KiB", 0x1p10, 999.5, 0}, {" MiB", 0x1p20, 999.5, 0},
    {" GiB", 0x1p30, 999.5, 0}, {" TiB", 0x1p40, 999.5, 0}, {" PiB", 0x1p50, 0, 0},
};

static const struct unit plain_units[] = {
    {"", 1, 999.5, 0},    {"k", 1e3, 999.5, 0}, {"M", 1e6, 999.5, 0},
    {"G", 1e9, 999.5, 0}, {"T", 1e12, 0, 0},
};

static struct lw_quantity word(const char *text)
{
    struct lw_quantity quantity = {0};
    snprintf(quantity.text, sizeof quantity.text, "%s", text);
    return quantity;
}

static struct lw_quantity three_digits(double value, const char *suffix)
{
    struct lw_decimal decimal = lw_decimal_round(value, 3);
    const char *sign = value < 0 ? "-" : "", *digits = decimal.digits;
    int whole = decimal.exponent + 1;
    struct lw_quantity quantity = {0};
    char *out = quantity.text;
    size_t room = sizeof quantity.text;
    if (whole > 3 || whole < -2)
        snprintf(out, room, "%s%c.%.2se%d%s", sign, digits[0], digits + 1, whole - 1, suffix);
    else if (whole <= 0)
        snprintf(out, room, "%s0.%.*s%.3s%s", sign, -whole, "00", digits, suffix);
    else
        snprintf(out, room, "%s%.*s%s%.2s%s", sign, whole, digits, whole < 3 ? "." : "",
                 digits + whole, suffix);
    return quantity;
}

static struct lw_quantity scaled(double value, const struct unit *units)
{
    if (!isfinite(value))
        return word(isnan(value) ? "?" : value < 0 ? "-inf" : "inf");
    const struct unit *unit = units;
    while (unit->limit > 0 && fabs(value) / unit->size >= unit->limit)
        unit++;

    struct lw_quantity quantity;
    if (unit == units && value == round(value))
        snprintf(quantity.text, sizeof quantity.text, "%d%s", (int)value, unit->suffix);
    else
        quantity = three_digits(value / unit->size, unit->suffix);
    quantity.padding = unit->padding;
    return quantity;
}

struct lw_quantity lw_units_time(double ns)
{
    return scaled(round(ns), time_units);
}

struct lw_quantity lw_units_bytes(double bytes)
{
    return scaled(round(bytes), byte_units);
}

struct lw_quantity lw_units_value(double value)
{
    if (isfinite(value) && fabs(value) >= 999.5e12)
        return three_digits(value, "");
    return scaled(value, plain_units);
}

struct lw_quantity lw_units_count(uint64_t count)
{
    if (count < 1000 || count >= 1000000)
        return lw_units_value((double)count);
    struct lw_quantity quantity = {0};
    snprintf(quantity.text, sizeof quantity.text, "%d,%03d", (int)count / 1000, (int)count % 1000);
    return quantity;
}

struct lw_quantity lw_units_cores(double cores)
{
    if (!isfinite(cores) || cores < 0)
        return word("?");
    if (cores >= 0.995)
        return three_digits(fmax(cores, 1), "");
    struct lw_quantity quantity = {0};
    snprintf(quantity.text, sizeof quantity.text, "0.%02d", (int)lround(cores * 100));
    return quantity;
}

struct lw_quantity lw_units_share(double fraction)
{
    if (isnan(fraction))
        return word("?");
    int tenths = (int)lround(fmin(fmax(fraction, 0), 1) * 1000);
    if (tenths == 0 || tenths == 1000)
        return word(tenths ? "100%" : fraction > 0 ? "<0.1%" : "0%");
    struct lw_quantity quantity = {0};
    snprintf(quantity.text, sizeof quantity.text, "%d.%d%%", tenths / 10, tenths % 10);
    return quantity;
}

struct lw_quantity lw_units_fine_time(double ns)
{
    return scaled(ns, time_units);
}

struct lw_quantity lw_units_percent(double fraction)
{
    if (!(fraction >= 0 && fraction < 1e6))
        return word("?");
    long long hundredths = llround(fraction * 1e4);
    struct lw_quantity quantity = {0};
    int length = snprintf(quantity.text, sizeof quantity.text - 1, "%lld.%02lld", hundredths / 100,
                          hundredths % 100);
    while (quantity.text[length - 1] == '0')
        length--;
    length -= quantity.text[length - 1] == '.';
    quantity.text[length] = '%';
    quantity.text[length + 1] = '\0';
    return quantity;
}

struct lw_quantity lw_units_change(double ratio, bool as_factor)
{
    if (!isfinite(ratio))
        return word("?");
    if (as_factor || ratio > 1e3)
        return three_digits(ratio, "×");
    double percent = fabs(ratio - 1) * 100;
    int places = percent < 0.995 ? 2 : 1, scale = places == 2 ? 100 : 10;
    int steps = (int)lround(percent * scale);
    struct lw_quantity quantity = {0};
    snprintf(quantity.text, sizeof quantity.text, "%c%d.%0*d%%", ratio < 1 ? '-' : '+',
             steps / scale, places, steps % scale);
    return quantity;
}

struct lw_quantity lw_units_marked(bool applies, const char *mark, struct lw_quantity figure)
{
    struct lw_quantity marked = figure;
    if (applies && figure.text[0] != '?')
        snprintf(marked.text, sizeof marked.text, "%.3s%.28s", mark, figure.text);
    return marked;
}
