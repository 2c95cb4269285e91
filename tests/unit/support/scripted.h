/* Benchmarks of callbacks whose times are scripted, on the fake clock and an empty machine. */
#ifndef LW_TESTS_SCRIPTED_H
#define LW_TESTS_SCRIPTED_H

#include "support/support.h"

#include "os/os.h"

#include <stdio.h>

#define OPTIONS(...) (&(lapwing_bench_options){.size = sizeof(lapwing_bench_options), __VA_ARGS__})

struct script {
    int64_t ns;                     /* Of a call, */
    double (*shape)(uint64_t call); /* times this, if it is given, */
    double jitter;                  /* and longer by up to this fraction. */
    uint64_t fails_at;              /* Unless 0, that call returns 7. */
    uint64_t calls;
};

static inline int play(void *context, uint64_t iteration)
{
    struct script *script = context;
    assert_int_equal(iteration, script->calls++);
    double factor = script->shape ? script->shape(iteration) : 1;
    spend((int64_t)((double)script->ns * factor * (1 + script->jitter * random_fraction())));
    return script->fails_at && iteration == script->fails_at ? 7 : 0;
}

/* The kernel's files are then those under the test's own folder, so real load draws no warning. */
static inline void hide_machine(void)
{
    assert_int_equal(lw_os_set_root("."), 0);
}

static inline lapwing_bench_result bench_script(struct script script,
                                                const lapwing_bench_options *options)
{
    hide_machine();
    lapwing_bench_result result = LAPWING_INIT(lapwing_bench_result);
    assert_int_equal(lapwing_bench_run("work", play, &script, options, &result), 0);
    capture();
    return result;
}

/* The result of "new" against "old". */
static inline lapwing_bench_result compare_scripts(struct script before, struct script after,
                                                   const lapwing_bench_options *options)
{
    hide_machine();
    lapwing_candidate candidates[] = {{"old", play, &before, 0}, {"new", play, &after, 0}};
    lapwing_bench_result results[2] = {LAPWING_INIT(lapwing_bench_result)};
    assert_int_equal(lapwing_bench_compare(NULL, candidates, 2, options, results), 0);
    capture();
    return results[1];
}

/* This process's report, with lines too wide to wrap. It lasts until the next call. */
static inline const char *report_as(lapwing_format format)
{
    static char *text;
    size_t length;
    free(text);
    FILE *stream = open_memstream(&text, &length);
    assert_non_null(stream);
    lapwing_report_options options = LAPWING_INIT(lapwing_report_options);
    options.format = format;
    options.width = 200;
    assert_int_equal(lapwing_report_print(stream, &options), 0);
    fclose(stream);
    return text;
}

#define assert_says(part) assert_contains(report_as(LAPWING_FORMAT_TEXT), part)

#endif
