/* Times a workload in turns with the floor, and with a control that shows if the core is shared. */
#include "bare_calls.h"
#include "flush.h"
#include "sample.h"

#include <err.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>

enum {
    BATCH_SCOPES = 2000,
    CONTROL_STEPS = 2000,
    /* Rounds are summed in groups, so a median cannot hide a cost that falls on one in many. */
    GROUP_ROUNDS = 32,
    MOST_GROUPS = 28
};

struct plan {
    int warm_up_groups, groups;
    int kept_groups; /* The median of this many of the quietest, or with 0 the mean of all. */
};

static struct plan plan_for(const struct bench_case *row)
{
    if (row->measure != BENCH_COST) /* A flush takes a hundred times as long as the scopes. */
        return (struct plan){1, 2, 0};
    if (row->recorder == BENCH_LAPWING_FILLING) /* The file grows in steps that are far apart. */
        return (struct plan){6, MOST_GROUPS, 0};
    return (struct plan){6, MOST_GROUPS, MOST_GROUPS / 4};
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

/* Additions that do not wait for each other fill the core, so they take up to twice as long while
 * its other hardware thread is in use. */
static __attribute__((aligned(64), noinline)) uint64_t control(uint64_t steps)
{
    uint64_t a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0;
    for (uint64_t i = 0; i < steps; i++) {
#pragma GCC unroll 4
        for (int j = 0; j < 4; j++) {
            a += i, b += i, c += i, d += i, e += i, f += i, g += i, h += i;
            __asm__ volatile(""
                             : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(g),
                               "+r"(h));
        }
    }
    return steps;
}

struct runner {
    pthread_t thread;
    int index, threads;
    const struct bench_case *row;
    bench_workload *workload;
    uint64_t scopes;
    unsigned meetings;
    struct bench_sample groups[MOST_GROUPS];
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

static double time_batch(struct runner *runner, bench_workload *workload, uint64_t scopes)
{
    meet(runner);
    double start = bench_now_ns();
    scopes = workload(scopes);
    double each_ns = (bench_now_ns() - start) / (double)scopes;
    if (workload == runner->workload)
        runner->scopes += scopes;
    return each_ns;
}

/* An operator's own time varies by more than a scope takes, so only the gaps are timed. */
static double time_between_operators(struct runner *runner)
{
    double start_ns = bench_now_ns();
    uint64_t start = bench_read_counter();
    bench_bare_operators(1);
    double bare_gap = bench_take_operator_gap();
    runner->scopes += runner->workload(1);
    double ns_per_tick = (bench_now_ns() - start_ns) / (double)(bench_read_counter() - start);
    return (bench_take_operator_gap() - bare_gap) * ns_per_tick;
}

static double time_scopes(struct runner *runner)
{
    if (runner->row->measure == BENCH_COST)
        return time_batch(runner, runner->workload, BATCH_SCOPES);
    if (runner->row->measure == BENCH_COLD_EACH)
        return time_between_operators(runner);
    bench_flush_caches();
    bench_now_ns(); /* The stopwatch's own misses are no part of the case. */
    return time_batch(runner, runner->workload, 1);
}

struct thread_use {
    double wall_ns, cpu_ns;
    long sleeps;
};

static struct thread_use thread_use(void)
{
    struct rusage usage;
    struct timespec cpu;
    if (getrusage(RUSAGE_THREAD, &usage) != 0 || clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu) != 0)
        err(BENCH_FAILED, "cannot read the thread's CPU time");
    return (struct thread_use){bench_now_ns(), (double)cpu.tv_sec * 1e9 + (double)cpu.tv_nsec,
                               usage.ru_nvcsw};
}

/* The control is too short to see another program take the CPU. If the thread slept, the lost time
 * may be the case's own cost, which must not choose what counts. */
static double stretch_by_others(struct thread_use from, struct thread_use to)
{
    if (to.sleeps != from.sleeps)
        return 1;
    return fmax(1, (to.wall_ns - from.wall_ns) / (to.cpu_ns - from.cpu_ns));
}

static struct bench_sample time_group(struct runner *runner)
{
    struct bench_sample group = {0};
    struct thread_use before = thread_use();
    for (int round = 0; round < GROUP_ROUNDS; round++) {
        group.floor_ns += time_batch(runner, two_reads, BATCH_SCOPES) / GROUP_ROUNDS;
        group.control += time_batch(runner, control, CONTROL_STEPS) / GROUP_ROUNDS;
        group.scope_ns += time_scopes(runner) / GROUP_ROUNDS;
    }
    group.control *= stretch_by_others(before, thread_use());
    group.value = group.scope_ns / group.floor_ns;
    return group;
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

static void *run_groups(void *argument)
{
    struct runner *runner = argument;
    if (runner->threads > 1)
        take_own_cpu(runner->index);
    struct plan plan = plan_for(runner->row);
    for (int i = 0; i < plan.warm_up_groups; i++)
        time_group(runner);
    for (int i = 0; i < plan.groups; i++)
        runner->groups[i] = time_group(runner);
    return NULL;
}

static struct bench_sample summarise(struct bench_sample *groups, struct plan plan)
{
    if (plan.kept_groups) {
        bench_sort_by_control(groups, (size_t)plan.groups);
        double worst_control = groups[plan.kept_groups - 1].control;
        struct bench_sample median = bench_median(groups, (size_t)plan.kept_groups);
        median.control = worst_control;
        return median;
    }
    struct bench_sample mean = {0};
    for (int i = 0; i < plan.groups; i++) {
        mean.scope_ns += groups[i].scope_ns / plan.groups;
        mean.floor_ns += groups[i].floor_ns / plan.groups;
        mean.control += groups[i].control / plan.groups;
    }
    mean.value = mean.scope_ns / mean.floor_ns;
    return mean;
}

struct bench_sample bench_time_rounds(const struct bench_case *row, bench_workload *workload,
                                      int threads)
{
    static struct runner runners[BENCH_MAX_THREADS];
    for (int i = 0; i < threads; i++) {
        runners[i] =
            (struct runner){.index = i, .threads = threads, .row = row, .workload = workload};
        if (pthread_create(&runners[i].thread, NULL, run_groups, &runners[i]) != 0)
            errx(BENCH_FAILED, "cannot start a thread");
    }
    struct bench_sample slower = {0};
    for (struct runner *runner = runners; runner < runners + threads; runner++) {
        pthread_join(runner->thread, NULL);
        struct bench_sample own = summarise(runner->groups, plan_for(row));
        double worse_control = fmax(own.control, slower.control);
        uint64_t scopes = runner->scopes + slower.scopes;
        if (runner == runners || own.value > slower.value)
            slower = own;
        slower.control = worse_control;
        slower.scopes = scopes;
    }
    return slower;
}
