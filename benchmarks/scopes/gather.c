/* The cases take turns, a process at a time, so that neither one layout in memory nor one spell of
 * a neighbour's work decides a figure. Only the control says which processes count: never the
 * case's own time, nor its target. */
#include "results.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

/* A process was quiet if its control is within this of the run's best. */
#define QUIET_CONTROL 1.05
#define LONGEST_WAIT_NS 30e9

/* By the number of threads, since two of our own may share a core. */
static double best_controls[BENCH_MAX_THREADS];

static size_t processes_for(const struct bench_case *row)
{
    if (row->measure == BENCH_MEMORY)
        return 1;
    return row->measure == BENCH_START_UP ? BENCH_START_UPS : BENCH_PROCESSES;
}

static bool has_run(const struct bench_result *result)
{
    return !result->missing && !result->has_failed;
}

static bool lacks_processes(const struct bench_result *result, int threads)
{
    return result->figures[threads - 1].sample_count < processes_for(result->row);
}

static bool lacks_quiet_processes(const struct bench_result *result, int threads)
{
    const struct bench_figure *figure = &result->figures[threads - 1];
    size_t quiet = 0;
    for (size_t i = 0; i < figure->sample_count; i++)
        quiet += figure->samples[i].control <= best_controls[threads - 1] * QUIET_CONTROL;
    return quiet < processes_for(result->row);
}

static void add_sample(struct bench_result *result, int threads)
{
    struct bench_sample sample;
    result->has_failed = !bench_launch(result->row, threads, &sample);
    if (result->has_failed)
        return;
    struct bench_figure *figure = &result->figures[threads - 1];
    figure->samples = reallocarray(figure->samples, figure->sample_count + 1, sizeof sample);
    if (!figure->samples)
        err(BENCH_FAILED, "cannot keep a sample");
    figure->samples[figure->sample_count++] = sample;
    double *best = &best_controls[threads - 1];
    if (sample.control > 0 && (*best == 0 || sample.control < *best))
        *best = sample.control;
}

static void take_turns(struct bench_result *results, size_t count, double deadline_ns,
                       bool (*wants_turn)(const struct bench_result *result, int threads))
{
    for (bool any = true; any;) {
        any = false;
        for (struct bench_result *result = results; result < results + count; result++)
            for (int threads = 1; threads <= bench_most_threads(result->row); threads++)
                if (has_run(result) && wants_turn(result, threads) &&
                    bench_now_ns() < deadline_ns) {
                    add_sample(result, threads);
                    any = true;
                }
    }
}

static void settle(struct bench_result *result, int threads)
{
    struct bench_figure *figure = &result->figures[threads - 1];
    size_t kept = processes_for(result->row);
    figure->is_disturbed = lacks_quiet_processes(result, threads);
    bench_sort_by_control(figure->samples, figure->sample_count);
    figure->median = bench_median(figure->samples, kept);
    figure->lowest = figure->samples[0].value;
    figure->highest = figure->samples[kept - 1].value;
}

static bool is_counted(const struct bench_case *row)
{
    return !row->beside && (row->measure == BENCH_COST || row->measure == BENCH_COLD);
}

void bench_gather(struct bench_result *results, size_t count)
{
    for (size_t i = 0; i < count; i++)
        results[i].missing = bench_missing(results[i].row);

    double start = bench_now_ns();
    take_turns(results, count, INFINITY, lacks_processes);
    double wait_ns = fmin(bench_now_ns() - start, LONGEST_WAIT_NS);
    take_turns(results, count, bench_now_ns() + wait_ns, lacks_quiet_processes);

    for (struct bench_result *result = results; result < results + count; result++) {
        if (has_run(result) && is_counted(result->row))
            result->has_failed = !bench_count(result->row, &result->counts);
        for (int threads = 1; has_run(result) && threads <= bench_most_threads(result->row);
             threads++)
            settle(result, threads);
    }
}
