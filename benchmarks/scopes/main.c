/* What a scope costs, through the shared library and recording to a file.
 * Usage: scopes [CASE...]. Exits with 1 if a target is missed, and 2 if a case fails. */
#include "results.h"

#include <err.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
        fprintf(stderr, " %s", bench_cases[i].name);
    fputc('\n', stderr);
    exit(BENCH_FAILED);
}

static int child_main(const char *index_text, const char *threads_text)
{
    unsigned long index = strtoul(index_text, NULL, 10), threads = strtoul(threads_text, NULL, 10);
    if (index >= bench_case_count || threads > BENCH_MAX_THREADS)
        errx(BENCH_FAILED, "there is no case %lu on %lu threads", index, threads);
    struct bench_sample sample = bench_measure(&bench_cases[index], (int)threads);
    return fwrite(&sample, sizeof sample, 1, stdout) == 1 ? 0 : BENCH_FAILED;
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], BENCH_CHILD_OPTION) == 0)
        return child_main(argv[2], argv[3]);
    for (int i = 1; i < argc; i++)
        check_pattern(argv[i]);

    struct bench_result *results = calloc(bench_case_count, sizeof *results);
    if (!results)
        err(BENCH_FAILED, "cannot keep the results");
    size_t count = 0;
    for (size_t i = 0; i < bench_case_count; i++)
        if (selected(&bench_cases[i], argv + 1))
            results[count++].row = &bench_cases[i];
    if (argc == 1)
        warnx("the cases take turns, so the figures come together, in about two minutes");
    bench_gather(results, count);
    int status = bench_report(results, count);
    for (size_t i = 0; i < count; i++)
        for (int j = 0; j < BENCH_MAX_THREADS; j++)
            free(results[i].figures[j].samples);
    free(results);
    return status;
}
