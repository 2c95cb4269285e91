#include "cli/compare/words.h"

#include "base/utf8.h"
#include "render/document/page.h"

#include <math.h>
#include <string.h>

enum {
    MOST_STEPS = 8 /* Of a path, innermost first. */
};

struct cli_label cli_label_of_text(const char *text)
{
    struct cli_label label;
    size_t size = strlen(text), room = sizeof label.text - sizeof "…";
    if (size < sizeof label.text) {
        memcpy(label.text, text, size + 1);
        return label;
    }
    size_t head = room / 3, tail = size - (room - head);
    while (head > 0 && lw_utf8_continues(text[head]))
        head--;
    while (lw_utf8_continues(text[tail]))
        tail++;
    snprintf(label.text, sizeof label.text, "%.*s…%s", (int)head, text, text + tail);
    return label;
}

struct cli_label cli_label_of_side(const struct cli_comparison *comparison, int side)
{
    const char *name = comparison->sides[side].candidate;
    if (comparison->is_of_one_benchmark)
        return cli_label_of_text(name               ? name
                                 : side == CLI_BASE ? "of each benchmark"
                                                    : "each later candidate");
    return cli_label_of_text(comparison->sides[side].path);
}

const char *cli_words_joint(const struct cli_row *row)
{
    return row->kind == CLI_ROW_MEMORY || cli_row_is_of_calls(row) ? ", " : " › ";
}

struct cli_label cli_label_of_row(const struct cli_comparison *comparison,
                                  const struct cli_row *row)
{
    const struct cli_row *steps[MOST_STEPS];
    const char *candidate = row->candidate;
    size_t count = 0;
    for (; row && count < MOST_STEPS; row = cli_row_parent(comparison, row))
        steps[count++] = row;
    char whole[(MOST_STEPS + 2) * (sizeof(struct cli_label) + 8)];
    char *end = whole;
    if (candidate)
        end = stpcpy(stpcpy(end, cli_label_of_text(candidate).text), ": ");
    end = stpcpy(end, row ? "… › " : "");
    while (count-- > 0)
        end = stpcpy(
            stpcpy(end, cli_label_of_text(lw_page_nonempty(cli_shown_name(steps[count]))).text),
            count ? cli_words_joint(steps[count - 1]) : "");
    return cli_label_of_text(whole);
}

struct lw_quantity cli_words_amount(const struct cli_row *row, double amount)
{
    if (row->kind == CLI_ROW_MEMORY)
        return lw_units_bytes(amount);
    if (cli_row_is_plain(row))
        return lw_units_value(amount);
    if (amount >= 100 || amount == round(amount))
        return lw_units_time(amount);
    struct lw_quantity quantity = {0};
    snprintf(quantity.text, sizeof quantity.text, "%.20s ns", lw_units_value(amount).text);
    return quantity;
}

struct lw_quantity cli_words_change(double ratio)
{
    struct lw_quantity change = {"?", 0};
    double percent = round((ratio - 1) * 1000) / 10;
    if (ratio >= 10 && isfinite(ratio))
        snprintf(change.text, sizeof change.text, "×%.12s", lw_units_value(ratio).text);
    else if (percent == 0)
        snprintf(change.text, sizeof change.text, "0.0%%");
    else if (isfinite(ratio))
        snprintf(change.text, sizeof change.text, "%+.*f%%", fabs(percent) < 100, percent);
    return change;
}

struct lw_quantity cli_words_interval(struct lw_ratio ratio)
{
    struct lw_quantity interval = {"?", 0};
    if (!isnan(ratio.low))
        snprintf(interval.text, sizeof interval.text, "%.13s to %.13s",
                 cli_words_change(ratio.low).text, cli_words_change(ratio.high).text);
    return interval;
}

const char *cli_words_work(const struct cli_row *kernel)
{
    return kernel->work == LW_WORK_COPY ? "copy" : kernel->work == LW_WORK_FILL ? "fill" : "kernel";
}

const char *cli_words_verdict(const struct cli_row *row)
{
    bool is_worse = row->ratio.verdict == LW_VERDICT_SLOWER;
    if (row->does_less)
        return "doing less";
    if (!is_worse && row->ratio.verdict != LW_VERDICT_FASTER)
        return lw_verdict_name(row->ratio.verdict);
    if (row->kind == CLI_ROW_MEMORY)
        return is_worse ? "larger" : "smaller";
    if (cli_row_is_plain(row) && !row->is_of_tokens)
        return is_worse ? "worse" : "better";
    return lw_verdict_name(row->ratio.verdict);
}
