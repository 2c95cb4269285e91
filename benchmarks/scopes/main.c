/* What a scope costs, through the shared library and recording to a file.
 * Usage: scopes [CASE...]. Exits with 1 if a target is missed, and 2 if a case fails. */
#include "case.h"

#include <err.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct cell {
    char text[32];
};

static struct cell blank_if_zero(double value, int decimals, const char *unit)
{
    struct cell cell = {""};
    if (value > 0)
        snprintf(cell.text, sizeof cell.text, "%.*f%s", decimals, value, unit);
    return cell;
}

static void print_columns(const char *median, const char *quartiles, const char *scope_ns,
                          const char *floor_ns, const char *target, const char *verdict)
{
    char line[256];
    int length = snprintf(line, sizeof line, " %10s %12s %8s %8s %6s  %s", median, quartiles,
                          scope_ns, floor_ns, target, verdict);
    while (length > 0 && line[length - 1] == ' ')
        length--;
    printf("%.*s\n", length, line);
}

static double target_of(const struct bench_case *row)
{
#ifdef __x86_64__
    if (row->amd_target > 0 && __builtin_cpu_is("amd"))
        return row->amd_target;
#endif
    return row->target;
}

static int print_figures(const struct bench_case *row, const struct bench_result *result)
{
    static const char *const units[] = {
        [BENCH_COST] = "x", [BENCH_COLD] = "x", [BENCH_MEMORY] = " KiB", [BENCH_START_UP] = " ms"};
    struct cell quartiles = {""};
    if (result->high > 0)
        snprintf(quartiles.text, sizeof quartiles.text, "%.2f-%.2f", result->low, result->high);
    bool missed = row->target > 0 && result->value > target_of(row);
    const char *verdict = missed ? "MISS" : "ok";
    print_columns(blank_if_zero(result->value, 3, units[row->measure]).text, quartiles.text,
                  blank_if_zero(result->scope_ns, 1, "").text,
                  blank_if_zero(result->floor_ns, 1, "").text,
                  blank_if_zero(target_of(row), 2, "").text, row->target > 0 ? verdict : "");
    return missed ? BENCH_MISSED : 0;
}

static int run_case(const struct bench_case *row)
{
    struct bench_result result = {0};
    const char *missing = bench_missing(row);
    bool measured = !missing && bench_launch(row, &result);
    printf("%-12s  %-29s %7d", row->name, row->description, row->threads);
    if (measured)
        return print_figures(row, &result);
    if (missing)
        printf("  skipped: needs %s\n", missing);
    else
        printf("  FAILED\n");
    return missing ? 0 : BENCH_FAILED;
}

static void print_method(void)
{
    printf("\nx is a multiple of the floor, two bare cycle-counter reads. Each thread alternates\n"
           "%d batches of the floor and of the case, %d scopes each. The figure is the median\n"
           "ratio in groups of 32 batches, on the slower thread; timeline-new is the mean.\n"
           "Memory is the file's growth over %d calls to 10,000 paths. Start-up is the median\n"
           "of %d processes. In every Lapwing case the file held exactly the calls made.\n",
           BENCH_ROUNDS, BENCH_BATCH_SCOPES, BENCH_MEMORY_SCOPES, BENCH_START_UPS);
}

static bool matches(const char *pattern, const struct bench_case *row)
{
    return fnmatch(pattern, row->name, 0) == 0;
}

static bool selected(const struct bench_case *row, char **patterns)
{
    for (char **pattern = patterns; *pattern; pattern++)
        if (matches(*pattern, row))
            return true;
    return !*patterns;
}

static void check_pattern(const char *pattern)
{
    for (size_t i = 0; i < bench_case_count; i++)
        if (matches(pattern, &bench_cases[i]))
            return;
    fprintf(stderr,
            "usage: scopes [CASE...]\nA case is a name or a glob, and '%s' is none of:", pattern);
    for (size_t i = 0; i < bench_case_count; i++)
        if (i == 0 || strcmp(bench_cases[i].name, bench_cases[i - 1].name) != 0)
            fprintf(stderr, " %s", bench_cases[i].name);
    fputc('\n', stderr);
    exit(BENCH_FAILED);
}

static int child_main(const char *argument)
{
    unsigned long index = strtoul(argument, NULL, 10);
    if (index >= bench_case_count)
        errx(BENCH_FAILED, "there is no case %lu", index);
    struct bench_result result = {0};
    bench_measure(&bench_cases[index], &result);
    return fwrite(&result, sizeof result, 1, stdout) == 1 ? 0 : BENCH_FAILED;
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], BENCH_CHILD_OPTION) == 0)
        return child_main(argv[2]);
    for (int i = 1; i < argc; i++)
        check_pattern(argv[i]);

    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%-43s %7s", "case", "threads");
    print_columns("median", "quartiles", "ns", "floor ns", "target", "");
    int worst = 0;
    for (size_t i = 0; i < bench_case_count; i++) {
        int status = selected(&bench_cases[i], argv + 1) ? run_case(&bench_cases[i]) : 0;
        worst = status > worst ? status : worst;
    }
    if (worst != BENCH_FAILED)
        print_method();
    return worst;
}
