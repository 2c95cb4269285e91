/* CPU between two points, a monitor, and a phase's memory. */
#include <lapwing/lapwing.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    MIB = 1 << 20,
    TABLE_WORDS = 16 * MIB
};

static int sum_a_table(void *context, uint64_t iteration)
{
    volatile uint32_t *table = malloc(TABLE_WORDS * sizeof *table);
    if (!table)
        return 1;
    for (uint32_t i = 0; i < TABLE_WORDS; i++)
        table[i] = i * i + (uint32_t)iteration;
    for (uint32_t i = 0; i < TABLE_WORDS; i++)
        *(uint64_t *)context += table[i];
    free((void *)table);
    return 0;
}

static int run_phase(void)
{
    uint64_t sum = 0;
    lapwing_phase_options options = LAPWING_INIT(lapwing_phase_options);
    options.runs = 20;
    options.pss = LAPWING_READ_EXTRA_RUN;
    return lapwing_phase_run("execute", sum_a_table, &sum, &options, NULL);
}

static int measure_cpu(void)
{
    lapwing_cpu_mark start = lapwing_cpu_now();
    int error = run_phase();
    lapwing_cpu_usage usage = LAPWING_INIT(lapwing_cpu_usage);
    lapwing_cpu_between(&start, NULL, &usage);
    printf("%.2f of %g cores, %lld page faults\n", usage.cores, usage.allowed_cores,
           (long long)usage.minor_faults);
    if (usage.system_unknown)
        printf("the system's load is unknown: %s\n", usage.system_unknown);
    else
        printf("the system was %.0f%% busy\n", 100 * usage.system_utilization);
    return error;
}

static int watch(lapwing_monitor *monitor)
{
    int error = lapwing_monitor_start(monitor);
    if (!error)
        error = measure_cpu();
    lapwing_monitor_stop(monitor);

    lapwing_monitor_figures figures = LAPWING_INIT(lapwing_monitor_figures);
    lapwing_monitor_read(monitor, &figures);
    printf("RSS: mean %lld MiB, peak %lld MiB\n\n", (long long)figures.mean_rss_bytes / MIB,
           (long long)figures.peak_rss_bytes / MIB);
    return error;
}

int main(void)
{
    lapwing_monitor_options options = LAPWING_INIT(lapwing_monitor_options);
    options.interval_ns = 5000000;
    options.gpus = LAPWING_ALL_GPUS;
    lapwing_monitor *monitor;
    int error = lapwing_monitor_create(&options, &monitor);
    if (!error)
        error = watch(monitor);
    lapwing_monitor_free(monitor);
    if (!error)
        error = lapwing_report_print(stdout, NULL);
    if (error)
        fprintf(stderr, "resources: %s\n", lapwing_strerror(error));
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
