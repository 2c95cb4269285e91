/* What one sample and a running monitor cost, in four states of a process. */
#include "../table_row.h"
#include "measuring.h"
#include "monitor_cost.h"
#include "sample_cost.h"

#include <math.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum {
    IDLE_THREADS = 64,
    MOST_SPINNERS = 4,
    TEXT_BYTES = 128
};

#define MOST_SAMPLE_RATIO 1.7
#define MOST_MONITOR_RATIO 1.25
#define NO_TARGET INFINITY
#define LARGE_BYTES ((size_t)2 << 30)

static struct {
    pthread_t threads[MOST_SPINNERS];
    size_t count;
    atomic_bool stopping;
} spinners;

static void *spin(void *unused)
{
    while (!atomic_load_explicit(&spinners.stopping, memory_order_relaxed)) {
    }
    return unused;
}

static void start_spinning(void)
{
    long cpus = sysconf(_SC_NPROCESSORS_ONLN);
    for (; spinners.count < MOST_SPINNERS && (long)spinners.count < cpus; spinners.count++)
        spinners.threads[spinners.count] = start_thread(spin);
}

static void stop_spinning(void)
{
    atomic_store(&spinners.stopping, true);
    while (spinners.count)
        pthread_join(spinners.threads[--spinners.count], NULL);
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static bool report(const char *subject, const char *state, double ratio, double most,
                   const char *beside)
{
    char what[TEXT_BYTES], measured[TEXT_BYTES], target[TEXT_BYTES] = "";
    snprintf(what, sizeof what, "%s, %s", subject, state);
    snprintf(measured, sizeof measured, "%.2f times", ratio);
    if (most != NO_TARGET)
        snprintf(target, sizeof target, "%g times", most);
    bool met = ratio <= most;
    const char *verdict = met ? "ok" : "MISS";
    printf("%-62s %-11s %-11s %-5s %s\n", what, measured, target, *target ? verdict : "", beside);
    add_table_row((struct table_row){"resources", what, measured, target, beside, !met});
    return met;
}

static bool measure(const char *state, double most_sample_ratio)
{
    char beside[TEXT_BYTES];
    struct monitor_cost cost = measure_monitor();
    snprintf(beside, sizeof beside, "%.3f%% of a core; the bare sampler %.3f%%; only waking %.3f%%",
             cost.monitor, cost.bare, cost.waking);
    bool met =
        report("The monitor over a bare sampler", state, cost.ratio, MOST_MONITOR_RATIO, beside);
    struct sample_cost one = measure_sample();
    snprintf(beside, sizeof beside, "%.1f µs; the bare calls %.1f µs", one.sample_us, one.bare_us);
    met &=
        report("A sample over its bare system calls", state, one.ratio, most_sample_ratio, beside);
    return met;
}

int main(void)
{
    printf("%-62s %-11s %s\n", "resources", "measured", "target");
    bool met = measure("asleep", MOST_SAMPLE_RATIO);
    void *pages = mmap(NULL, LARGE_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (pages == MAP_FAILED)
        err(FAILED, "cannot map 2 GiB");
    met &= measure("asleep with 2 GiB", MOST_SAMPLE_RATIO);
    munmap(pages, LARGE_BYTES);
    start_spinning();
    met &= measure("busy", MOST_SAMPLE_RATIO);
    stop_spinning();
    for (int i = 0; i < IDLE_THREADS; i++)
        start_thread(idle);
    met &= measure("asleep with 65 threads", NO_TARGET);
    return met ? 0 : MISSED;
}
