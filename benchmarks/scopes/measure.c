/* The measurements themselves, each made in a fresh process. */
#include "bare_calls.h"
#include "case.h"

#include <lapwing/lapwing.h>

#include <dlfcn.h>
#include <err.h>
#include <glob.h>
#include <ifaddrs.h>
#include <inttypes.h>
#include <net/if.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum {
    SCOPES_TO_WRAP = 5000000,
    CACHE_LINE = 64,
    FLUSH_BYTES = 128 << 20
};

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* The floor: the least that any timer does. */
static uint64_t two_reads(uint64_t scopes)
{
    uint64_t total = 0;
    for (uint64_t i = 0; i < scopes; i++) {
        uint64_t start = bench_read_counter();
        total += bench_read_counter() - start;
    }
    __asm__ volatile("" : : "r"(total));
    return scopes;
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return values[count / 2];
}

void bench_summarise(double *values, size_t count, struct bench_result *result)
{
    result->value = median(values, count);
    result->low = values[count / 4];
    result->high = values[count * 3 / 4];
}

struct runner {
    pthread_t thread;
    int index, threads, rounds;
    bool is_cold;
    bench_workload *workload;
    uint64_t scopes;
    unsigned meetings;
    double floor_ns[BENCH_ROUNDS], scope_ns[BENCH_ROUNDS];
};

/* Threads start each batch together, so that any sharing between them shows. A sleeping barrier
 * would take a good part of a batch to wake one. */
static void meet(struct runner *runner)
{
    static atomic_uint arrivals;
    unsigned everyone = ++runner->meetings * (unsigned)runner->threads;
    arrivals++;
    while (arrivals < everyone)
        sched_yield();
}

/* Reads a buffer from end to end, as a model's layer reads its weights. */
static void flush_caches(void)
{
    static volatile char *weights;
    if (!weights) {
        weights = malloc(FLUSH_BYTES);
        if (!weights)
            err(BENCH_FAILED, "cannot allocate a buffer to flush the caches with");
        for (size_t i = 0; i < FLUSH_BYTES; i += CACHE_LINE)
            weights[i] = 1;
    }
    for (size_t i = 0; i < FLUSH_BYTES; i += CACHE_LINE)
        (void)weights[i];
    now_ns(); /* The stopwatch's own misses are no part of the case. */
}

static double time_batch(struct runner *runner, bench_workload *workload, uint64_t *scopes)
{
    bool is_cold = runner->is_cold && workload != two_reads;
    if (is_cold)
        flush_caches();
    meet(runner);
    double start = now_ns();
    *scopes = workload(is_cold ? 1 : BENCH_BATCH_SCOPES);
    return (now_ns() - start) / (double)*scopes;
}

/* Left to itself, the scheduler may take a while to part two new threads. */
static void take_own_cpu(int index)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return;
    int wanted = index % CPU_COUNT(&cpus), seen = 0;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus) && seen++ != wanted)
            CPU_CLR(cpu, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
}

static void *run_rounds(void *argument)
{
    struct runner *runner = argument;
    if (runner->threads > 1)
        take_own_cpu(runner->index);
    for (int round = -runner->rounds / 5; round < runner->rounds; round++) {
        uint64_t scopes;
        double floor_ns = time_batch(runner, two_reads, &scopes);
        double scope_ns = time_batch(runner, runner->workload, &scopes);
        runner->scopes += scopes;
        if (round < 0)
            continue;
        runner->floor_ns[round] = floor_ns;
        runner->scope_ns[round] = scope_ns;
    }
    return NULL;
}

static double sum(const double *per_round, int rounds)
{
    double total = 0;
    for (int round = 0; round < rounds; round++)
        total += per_round[round];
    return total;
}

/* Gives the slower thread's figures, and returns the number of scopes that ran. Take the mean where
 * a cost falls on few batches, as growing the file does. */
static uint64_t measure_cost(const struct bench_case *row, bench_workload *workload,
                             struct bench_result *result)
{
    static struct runner runners[BENCH_MAX_THREADS];
    int threads = row->threads;
    bool is_cold = row->measure == BENCH_COLD;
    int rounds = is_cold ? BENCH_COLD_ROUNDS : BENCH_ROUNDS;
    if (threads > BENCH_MAX_THREADS)
        errx(BENCH_FAILED, "a case may have at most %d threads", BENCH_MAX_THREADS);
    for (int i = 0; i < threads; i++) {
        runners[i] = (struct runner){.index = i,
                                     .threads = threads,
                                     .rounds = rounds,
                                     .is_cold = is_cold,
                                     .workload = workload};
        if (pthread_create(&runners[i].thread, NULL, run_rounds, &runners[i]) != 0)
            errx(BENCH_FAILED, "cannot start a thread");
    }
    uint64_t scopes = 0;
    for (struct runner *runner = runners; runner < runners + threads; runner++) {
        pthread_join(runner->thread, NULL);
        scopes += runner->scopes;
        double ratio_of_sums = sum(runner->scope_ns, rounds) / sum(runner->floor_ns, rounds);
        double ratios[BENCH_ROUNDS / BENCH_GROUP_ROUNDS];
        size_t groups = 0;
        for (int first = 0; first < rounds; first += BENCH_GROUP_ROUNDS)
            ratios[groups++] = sum(runner->scope_ns + first, BENCH_GROUP_ROUNDS) /
                               sum(runner->floor_ns + first, BENCH_GROUP_ROUNDS);
        struct bench_result own = {.scope_ns = median(runner->scope_ns, (size_t)rounds),
                                   .floor_ns = median(runner->floor_ns, (size_t)rounds)};
        bench_summarise(ratios, groups, &own);
        if (row->recorder == BENCH_LAPWING_FILLING)
            own.value = ratio_of_sums;
        if (own.value > result->value)
            *result = own;
    }
    return scopes;
}

static const char *recording_folder(void)
{
    const char *folder = getenv("LAPWING_OUTPUT");
    if (!folder)
        errx(BENCH_FAILED, "LAPWING_OUTPUT is not set");
    return folder;
}

static double recording_bytes(void)
{
    char pattern[FILENAME_MAX];
    snprintf(pattern, sizeof pattern, "%s/*.lapwing", recording_folder());
    glob_t files;
    if (glob(pattern, 0, NULL, &files) != 0)
        return 0;
    double bytes = 0;
    struct stat status;
    for (size_t i = 0; i < files.gl_pathc; i++)
        if (stat(files.gl_pathv[i], &status) == 0)
            bytes += (double)status.st_size;
    globfree(&files);
    return bytes;
}

struct recorded {
    uint64_t paths, calls;
};

/* Reads the files, so that a fall-back to anonymous memory cannot pass unseen. */
static struct recorded read_recording(void)
{
    lapwing_profile *profile;
    int error = lapwing_profile_open(recording_folder(), &profile);
    if (error)
        errx(BENCH_FAILED, "cannot read the recording: %s", lapwing_strerror(error));
    struct recorded recorded = {0};
    lapwing_scope_figures figures = LAPWING_INIT(lapwing_scope_figures);
    for (; lapwing_profile_scope_at(profile, recorded.paths, &figures) == 0; recorded.paths++)
        recorded.calls += figures.count;
    lapwing_stat_figures stat = LAPWING_INIT(lapwing_stat_figures);
    if (lapwing_profile_stat(profile, "bench", "stat", &stat) == 0)
        recorded.calls += stat.count;
    lapwing_profile_free(profile);
    return recorded;
}

static uint64_t measure_memory(bench_workload *workload, struct bench_result *result)
{
    uint64_t scopes = workload(1);
    double bytes = -recording_bytes(), paths = -(double)read_recording().paths;
    scopes += workload(BENCH_MEMORY_SCOPES);
    bytes += recording_bytes();
    paths += (double)read_recording().paths;
    result->value = bytes / paths / 1024;
    return scopes;
}

static uint64_t measure_start_up(bench_workload *workload, struct bench_result *result)
{
    if (recording_bytes() > 0)
        errx(BENCH_FAILED,
             "the recording began before the first scope, so this would time too little");
    double start = now_ns();
    uint64_t scopes = workload(1);
    result->value = (now_ns() - start) / 1e6;
    return scopes;
}

/* Tracy listens and broadcasts as soon as it is loaded, so it is loaded only with no network. */
static bench_workload *load_tracy(void)
{
    struct ifaddrs *interfaces;
    if (getifaddrs(&interfaces) != 0)
        err(BENCH_FAILED, "cannot list the network interfaces");
    for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next)
        if (each->ifa_flags & IFF_UP)
            errx(BENCH_FAILED, "Tracy runs only inside unshare -n, and %s is up", each->ifa_name);
    freeifaddrs(interfaces);

    void *module = dlopen(BENCH_TRACY_MODULE, RTLD_NOW);
    void *symbol = module ? dlsym(module, "bench_tracy_zones") : NULL;
    if (!symbol)
        errx(BENCH_FAILED, "%s", dlerror());
    bench_workload *workload;
    memcpy(&workload, &symbol, sizeof workload);
    return workload;
}

static void check_recording(enum bench_recorder recorder, uint64_t scopes)
{
    if (recorder >= BENCH_LAPWING_OFF) {
        if (recording_bytes() > 0)
            errx(BENCH_FAILED, "Lapwing recorded in a case that should leave it idle");
        return;
    }
    uint64_t calls = read_recording().calls;
    if (calls != scopes)
        errx(BENCH_FAILED, "%" PRIu64 " scopes ran, but %" PRIu64 " were recorded", scopes, calls);
}

void bench_measure(const struct bench_case *row, struct bench_result *result)
{
    bench_cases_prepare();
    bench_workload *workload = row->recorder == BENCH_TRACY ? load_tracy() : row->workload;
    uint64_t scopes = row->recorder == BENCH_LAPWING_WRAPPED ? workload(SCOPES_TO_WRAP) : 0;
    switch (row->measure) {
    case BENCH_COST:
    case BENCH_COLD:
        scopes += measure_cost(row, workload, result);
        break;
    case BENCH_MEMORY:
        scopes = measure_memory(workload, result);
        break;
    case BENCH_START_UP:
        scopes = measure_start_up(workload, result);
        break;
    }
    check_recording(row->recorder, scopes);
}
