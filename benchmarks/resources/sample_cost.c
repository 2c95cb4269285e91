#include "sample_cost.h"

#include "measuring.h"

#include <lapwing/lapwing.h>

#include <sys/resource.h>

enum {
    PAIRS = 501,
    BATCH = 8
};

static int system_cpu, statm;

static void sample(void)
{
    lapwing_cpu_now();
    if (lapwing_memory_rss_bytes() == LAPWING_UNKNOWN)
        errx(FAILED, "the RSS is unknown");
}

/* One call for each source of a sample's figures, with nothing parsed. */
static void sample_barely(void)
{
    struct rusage usage;
    read_kernel_file(system_cpu);
    read_clock(CLOCK_PROCESS_CPUTIME_ID);
    getrusage(RUSAGE_SELF, &usage);
    read_kernel_file(statm);
}

static double each_us(void (*take)(void))
{
    int64_t began = read_clock(CLOCK_MONOTONIC);
    for (int i = 0; i < BATCH; i++)
        take();
    return (double)(read_clock(CLOCK_MONOTONIC) - began) / BATCH / 1e3;
}

struct sample_cost measure_sample(void)
{
    static double samples[PAIRS], bare[PAIRS], ratios[PAIRS];
    system_cpu = open_kernel_file("/proc/stat");
    statm = open_kernel_file("/proc/self/statm");
    for (size_t i = 0; i < PAIRS; i++) {
        samples[i] = each_us(sample);
        bare[i] = each_us(sample_barely);
        ratios[i] = samples[i] / bare[i];
    }
    close(system_cpu);
    close(statm);
    return (struct sample_cost){median(ratios, PAIRS), median(samples, PAIRS), median(bare, PAIRS)};
}
