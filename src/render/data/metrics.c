#include "render/data/metrics.h"

#include "base/hash.h"
#include "render/document/display.h"
#include "render/document/number.h"

#include <inttypes.h>
#include <math.h>

static void append(struct lw_label_value *value, const char *bytes, size_t size)
{
    value->hash = lw_hash_bytes(bytes, size, value->hash);
    value->is_cut |= size > LW_LONGEST_LABEL - value->length;
    if (value->is_cut) {
        snprintf(value->text + value->length, sizeof value->text - value->length,
                 "\\\\...%016" PRIx64, value->hash);
        return;
    }
    memcpy(value->text + value->length, bytes, size);
    value->length += size;
    value->text[value->length] = '\0';
}

/* Two layers: names are made printable with backslashes, and the format doubles each of those. */
void lw_label_add(struct lw_label_value *value, const char *text)
{
    while (*text) {
        struct lw_glyph glyph = lw_glyph_at(text);
        char escape[sizeof glyph.escape + 1];
        const char *special = *text == '"'    ? "\\\""
                              : *text == '\\' ? "\\\\\\\\"
                              : *text == ';'  ? "\\\\x3b"
                                              : NULL;
        if (special)
            append(value, special, strlen(special));
        else if (*glyph.escape)
            append(value, escape, (size_t)snprintf(escape, sizeof escape, "\\%s", glyph.escape));
        else
            append(value, text, glyph.size);
        text += special ? 1 : glyph.size;
    }
}

void lw_label_add_separator(struct lw_label_value *value)
{
    append(value, ";", 1);
}

struct lw_label_value lw_label_of(const char *text)
{
    struct lw_label_value value = {0};
    lw_label_add(&value, text);
    return value;
}

struct lw_label_value lw_label_of_integer(int64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    return lw_label_of(number < 0 ? "" : digits);
}

void lw_metrics_family(struct lw_metrics *metrics, const char *name, const char *type,
                       const char *help)
{
    metrics->name = name;
    metrics->type = type;
    metrics->help = help;
    metrics->is_declared = false;
}

static void write_all(struct lw_buffer *out, const char *const *texts)
{
    for (; *texts; texts++)
        lw_write_text(out, *texts);
}

static void write_label(struct lw_buffer *out, bool *is_first, const char *name, size_t length,
                        const char *value)
{
    if (!*value)
        return;
    lw_write_char(out, *is_first ? '{' : ',');
    lw_write(out, name, length);
    write_all(out, (const char *[]){"=\"", value, "\"", NULL});
    *is_first = false;
}

static void write_value(struct lw_metrics *metrics, const char *suffix,
                        const struct lw_label *labels, const char *bound, double value)
{
    struct lw_buffer *out = &metrics->out;
    if (!isfinite(value))
        return;
    if (!metrics->is_declared)
        write_all(out, (const char *[]){"# HELP lapwing_", metrics->name, " ", metrics->help,
                                        "\n# TYPE lapwing_", metrics->name, " ", metrics->type,
                                        "\n", NULL});
    metrics->is_declared = true;
    write_all(out, (const char *[]){"lapwing_", metrics->name, suffix, NULL});
    bool is_first = true;
    for (const char *const *pair = metrics->common; pair && *pair; pair++) {
        size_t length = strcspn(*pair, "=");
        write_label(out, &is_first, *pair, length, lw_label_of(*pair + length + 1).text);
    }
    for (; labels && labels->name; labels++)
        write_label(out, &is_first, labels->name, strlen(labels->name), labels->value);
    write_label(out, &is_first, "le", strlen("le"), bound);
    lw_write_text(out, is_first ? " " : "} ");
    lw_write_real(out, value);
    lw_write_char(out, '\n');
}

void lw_metrics_value(struct lw_metrics *metrics, const struct lw_label *labels, double value)
{
    write_value(metrics, "", labels, "", value);
}

void lw_metrics_summary(struct lw_metrics *metrics, const struct lw_label *labels,
                        const struct lw_summary *values)
{
    write_value(metrics, "_sum", labels, "", values->total);
    write_value(metrics, "_count", labels, "", (double)values->count);
}

/* Buckets are counters, so they are given only where every call is known to be in one. */
void lw_metrics_histogram(struct lw_metrics *metrics, const struct lw_label *labels,
                          const struct lw_summary *durations)
{
#define BOUND(seconds)          \
    {                           \
#seconds, (seconds)*1e9 \
    }
    static const struct {
        const char *text;
        double ns;
    } bounds[] = {BOUND(1e-07), BOUND(3e-07),  BOUND(1e-06),  BOUND(3e-06), BOUND(1e-05),
                  BOUND(3e-05), BOUND(0.0001), BOUND(0.0003), BOUND(0.001), BOUND(0.003),
                  BOUND(0.01),  BOUND(0.03),   BOUND(0.1),    BOUND(0.3),   BOUND(1),
                  BOUND(3),     BOUND(10),     BOUND(30),     BOUND(100),   BOUND(300)};
#undef BOUND
    const struct lw_distribution *all = &durations->distribution;
    bool is_whole =
        !durations->estimated && !durations->histogram_lost && !durations->only_percentiles;
    double count = (double)durations->count, below = 0;
    uint32_t bin = 0;
    for (size_t i = 0; is_whole && i < sizeof bounds / sizeof *bounds; i++) {
        for (; bin < all->length && all->bins[bin].value <= bounds[i].ns; bin++)
            below += (double)all->bins[bin].count;
        write_value(metrics, "_bucket", labels, bounds[i].text, fmin(below, count));
    }
    write_value(metrics, "_bucket", labels, "+Inf", count);
    write_value(metrics, "_sum", labels, "", durations->total / 1e9);
    write_value(metrics, "_count", labels, "", count);
}
