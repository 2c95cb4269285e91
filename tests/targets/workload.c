/* Known work, through the public API alone. It prints what it measured of itself as JSON.
 * With an argument it is then killed inside a scope. */
#include <lapwing/lapwing.h>

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <signal.h>
#endif

enum {
    THREADS = 3,
    STEPS = 1000,
    NAMES = 3000, /* Enough to make the file grow many times. */
    HELD_BYTES = 64 << 20,
    BURN_NS = 400000000,
    NAP_NS = 200000000
};

static void *work(void *unused)
{
    for (int step = 1; step <= STEPS; step++) {
        LAPWING_SCOPE("step");
        LAPWING_BEGIN("first");
        LAPWING_NEXT("second");
        LAPWING_END();
        lapwing_stat_add_duration(lapwing_stat_get("queue", "wait"), step * 1000LL);
    }
    return unused;
}

static void work_on_threads(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work, NULL) != 0)
            exit(1);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void use_many_names(void)
{
    LAPWING_SCOPE("names");
    for (int i = 0; i < NAMES; i++) {
        char name[32];
        snprintf(name, sizeof name, "näme %d", i);
        LAPWING_SCOPE_DYNAMIC(name);
    }
}

/* The system's own answer, to hold Lapwing's against. */
static int64_t thread_cpu_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000000000LL + used.tv_nsec;
}

static void print_real(const char *name, double value)
{
    printf(isnan(value) ? "\"%s\": null, " : "\"%s\": %f, ", name, value);
}

static void print_integer(const char *name, int64_t value)
{
    printf(value == LAPWING_UNKNOWN ? "\"%s\": null, " : "\"%s\": %" PRId64 ", ", name, value);
}

static void burn(void)
{
    lapwing_cpu_mark start = lapwing_cpu_now();
    {
        LAPWING_PHASE("burn");
        for (int64_t until = thread_cpu_ns() + BURN_NS; thread_cpu_ns() < until;)
            for (volatile int i = 0; i < 100000; i++) {
            }
    }
    lapwing_cpu_usage usage = LAPWING_INIT(lapwing_cpu_usage);
    lapwing_cpu_between(&start, NULL, &usage);
    print_integer("cpu_ns", usage.cpu_ns);
    print_integer("wall_ns", usage.wall_ns);
    print_real("cores", usage.cores);
    print_real("allowed_cores", usage.allowed_cores);
    print_real("utilization", usage.utilization);
    print_real("system_utilization", usage.system_utilization);
}

static void nap(void)
{
    int64_t start = lapwing_now_ns();
    {
        LAPWING_PHASE("nap");
        LAPWING_SCOPE("asleep");
        while (lapwing_now_ns() - start < NAP_NS + NAP_NS / 10)
            nanosleep(&(struct timespec){0, NAP_NS / 10}, NULL);
    }
    print_integer("nap_ns", lapwing_now_ns() - start);
}

static void hold_memory(void)
{
    LAPWING_PHASE("hold");
    int64_t before = lapwing_memory_rss_bytes();
    volatile char *pages = malloc(HELD_BYTES);
    for (size_t at = 0; pages && at < HELD_BYTES; at += 4096)
        pages[at] = 1;
    print_integer("rss_growth_bytes", lapwing_memory_rss_bytes() - before);
    print_integer("hwm_growth_bytes", lapwing_memory_hwm_bytes() - before);
    print_integer("pss_bytes", lapwing_memory_pss_bytes());
    free((void *)pages);
}

static void die_at_once(void)
{
    LAPWING_SCOPE("last");
    fflush(stdout);
#ifdef _WIN32
    TerminateProcess(GetCurrentProcess(), 9);
#else
    raise(SIGKILL);
#endif
}

int main(int count, char **arguments)
{
    (void)arguments;
    putchar('{');
    work_on_threads();
    use_many_names();
    LAPWING_COUNTER("depth", 7);
    hold_memory();
    nap();
    lapwing_monitor *monitor;
    if (lapwing_monitor_create(NULL, &monitor) != 0 || lapwing_monitor_start(monitor) != 0)
        return 1;
    burn();
    lapwing_monitor_free(monitor);
    printf("\"version\": \"%s\"}\n", lapwing_version());
    if (count > 1)
        die_at_once();
    return 0;
}
