#include "../table_row.h"
#include "results.h"

#include <stdarg.h>
#include <string.h>

struct text {
    char chars[256];
};

static __attribute__((format(printf, 2, 3))) void append(struct text *text, const char *format, ...)
{
    size_t used = strlen(text->chars);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text->chars + used, sizeof text->chars - used, format, arguments);
    va_end(arguments);
}

static void separate(struct text *text, const char *separator)
{
    if (*text->chars)
        append(text, "%s", separator);
}

static struct text number_if(bool is_known, int decimals, double value, const char *unit)
{
    struct text text = {""};
    if (is_known)
        append(&text, "%.*f%s", decimals, value, unit);
    return text;
}

static double target_of(const struct bench_case *row)
{
#ifdef __x86_64__
    if (row->amd_target > 0 && __builtin_cpu_is("amd"))
        return row->amd_target;
#endif
    return row->target;
}

static bool misses(const struct bench_case *row, const struct bench_figure *figure)
{
    return target_of(row) > 0 && figure->median.value > target_of(row);
}

static void print_figure(const struct bench_result *result, int threads)
{
    const struct bench_case *row = result->row;
    const struct bench_figure *figure = &result->figures[threads - 1];
    bool is_time = row->measure != BENCH_MEMORY, has_target = target_of(row) > 0;
    bool has_counts = threads == 1 && result->counts.instructions > 0;
    struct text range = {""}, line = {""};
    if (is_time)
        append(&range, "%.2f-%.2f", figure->lowest, figure->highest);
    append(&line, "%-12s %7d %9s %11s %9s %9s %6s %5s %8zu%c %6s", row->name, threads,
           number_if(true, 3, figure->median.value, is_time ? "x" : " KiB").chars, range.chars,
           number_if(is_time, 1, figure->median.scope_ns, "").chars,
           number_if(is_time, 1, figure->median.floor_ns, "").chars,
           number_if(has_counts, 1, result->counts.instructions, "").chars,
           number_if(has_counts, 1, result->counts.new_lines, "").chars, figure->sample_count,
           figure->is_disturbed ? '*' : ' ', number_if(has_target, 2, target_of(row), "").chars);
    if (has_target)
        append(&line, "  %s", misses(row, figure) ? "MISS" : "ok");
    int length = (int)strlen(line.chars);
    while (line.chars[length - 1] == ' ')
        length--;
    printf("%.*s\n", length, line.chars);
}

static int print_result(const struct bench_result *result)
{
    if (result->missing) {
        printf("%-12s skipped: needs %s\n", result->row->name, result->missing);
        return 0;
    }
    if (result->has_failed) {
        printf("%-12s FAILED\n", result->row->name);
        return BENCH_FAILED;
    }
    int status = 0;
    for (int threads = 1; threads <= bench_most_threads(result->row); threads++) {
        print_figure(result, threads);
        if (misses(result->row, &result->figures[threads - 1]))
            status = BENCH_MISSED;
    }
    return status;
}

static const char *unit_of(const struct bench_case *row)
{
    if (row->measure == BENCH_MEMORY)
        return " KiB";
    return row->measure == BENCH_START_UP ? " times" : "×";
}

static struct text figures_of(const struct bench_result *result)
{
    struct text text = {""};
    for (int i = 0; i < bench_most_threads(result->row); i++) {
        double value = result->figures[i].median.value;
        separate(&text, ", ");
        append(&text, "%.*f%s", value < 10 ? 2 : 1, value, unit_of(result->row));
    }
    return text;
}

static struct text beside(const struct bench_result *result, const struct bench_result *all,
                          size_t count)
{
    struct text text = {""};
    if (result->counts.instructions > 0)
        append(&text, "%.0f instructions", result->counts.instructions);
    if (result->counts.new_lines >= 0.05)
        append(&text, ", %.1f new lines", result->counts.new_lines);
    if (result == all && result->row->measure == BENCH_COST) {
        separate(&text, "; ");
        append(&text, "the floor %.0f ns", result->figures[0].median.floor_ns);
    }
    if (result->row->measure == BENCH_START_UP)
        append(&text, "Making such a file, plus 0.3 ms to calibrate, %.2f ms",
               result->figures[0].median.floor_ns / 1e6);
    for (const struct bench_result *peer = all; peer < all + count; peer++)
        if (peer->row->beside && strcmp(peer->row->beside, result->row->name) == 0) {
            struct text figures = figures_of(peer);
            separate(&text, "; ");
            append(&text, "%s %s", peer->row->description,
                   peer->missing || peer->has_failed ? "not measured" : figures.chars);
        }
    return text;
}

static void hand_in(const struct bench_result *result, struct text peers, bool is_missed)
{
    const struct bench_case *row = result->row;
    struct text figures = figures_of(result), target = {""};
    if (target_of(row) > 0)
        append(&target, "%g%s", target_of(row), unit_of(row));
    add_table_row((struct table_row){row->name, row->description, figures.chars, target.chars,
                                     peers.chars, is_missed});
}

int bench_report(const struct bench_result *results, size_t count)
{
    printf("%-12s %7s %9s %11s %9s %9s %6s %5s %9s %6s\n", "case", "threads", "median", "range",
           "ns", "floor ns", "instrs", "lines", "processes", "target");
    int worst = 0;
    const char *missing_for_counts = NULL;
    for (const struct bench_result *result = results; result < results + count; result++) {
        int status = print_result(result);
        if (!result->missing && !result->has_failed && !result->row->beside)
            hand_in(result, beside(result, results, count), status == BENCH_MISSED);
        worst = status > worst ? status : worst;
        if (result->counts.missing)
            missing_for_counts = result->counts.missing;
    }
    if (missing_for_counts)
        printf("%-12s skipped: needs %s\n", "counts", missing_for_counts);
    printf(
        "\nx is a multiple of the floor: two bare reads of the cycle counter, or for start-up,\n"
        "making a file and calibrating. A time is the median of the %d processes that had their\n"
        "core most to themselves; * means that some of those still shared it. The counts are\n"
        "for one scope, and lines are the new cache lines of data that it touches.\n",
        BENCH_PROCESSES);
    return worst;
}
