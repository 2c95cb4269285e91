/* How the CPU time of `top`, `compare` and the stats view grows with counters and with depth, and
 * what `compare` costs beside `report`. */
#include "../scratch_folder.h"

#include <lapwing/lapwing.h>

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MISSED = 1,
    FAILED = 2
};

enum {
    SMALL = 10000,
    LARGE = 100000,
    PATHS = 200000,
    WIDE = 500,
    DEPTH = 1000,
    LEAVES = 10,
    CALLS = 6,
    ROUNDS = 5,
    MOST_WORDS = 6
};

/* For ten times the input. Sorting and the caches make it over 10, and a square would be 100. */
#define MOST_GROWTH 20.0
#define MOST_TIMES_REPORT 4.0

#define MOST_TIMES_ONE_SIDE 3.0

struct cost {
    double seconds, mib;
};

static struct cost await(void)
{
    int status = 0;
    struct rusage usage;
    if (wait3(&status, 0, &usage) < 0 || status != 0)
        errx(FAILED, "a measurement failed");
    return (struct cost){(double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                             (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6,
                         (double)usage.ru_maxrss / 1024};
}

static void set_counters(int count)
{
    for (int i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "counter %x", i);
        LAPWING_COUNTER(name, i);
    }
}

/* Each level has a name of its own, and a leaf whose name is in none of its callers. */
static void descend(int depth)
{
    for (int i = 0; i < depth; i++) {
        char name[32];
        snprintf(name, sizeof name, "level %x", i);
        LAPWING_BEGIN(name);
        LAPWING_SCOPE("leaf");
    }
    for (int i = 0; i < depth; i++)
        LAPWING_END();
}

static void call_leaves(int count)
{
    for (int i = 0; i < count * CALLS; i++) {
        char name[32];
        snprintf(name, sizeof name, "leaf %x", i % count);
        LAPWING_SCOPE_DYNAMIC(name);
    }
}

static void spread(int paths)
{
    for (int i = 0; i < paths / WIDE; i++) {
        char name[32];
        snprintf(name, sizeof name, "group %x", i);
        LAPWING_SCOPE_DYNAMIC(name);
        call_leaves(WIDE - 1);
    }
}

static void recurse(int depth)
{
    for (int i = 0; i < depth; i++) {
        LAPWING_BEGIN("level");
        call_leaves(LEAVES);
    }
    for (int i = 0; i < depth; i++)
        LAPWING_END();
}

static void record(const char *recording, void (*program)(int), int size)
{
    if (fork() == 0) {
        clearenv();
        setenv("LAPWING_OUTPUT", recording, 1);
        setenv("LAPWING_MAX_DEPTH", "200000", 1);
        setenv("LAPWING_MAX_NAMES", "1000000", 1);
        setenv("LAPWING_MEMORY_LIMIT", "1G", 1);
        program(size);
        _exit(0);
    }
    await();
}

/* A word "@" stands for the recording. */
static struct cost cost_of(const char *const *words, const char *recording)
{
    if (fork() == 0) {
        const char *command[MOST_WORDS + 2] = {"lapwing"};
        for (int i = 0; i < MOST_WORDS && words[i]; i++)
            command[i + 1] = *words[i] == '@' ? recording : words[i];
        if (freopen("/dev/null", "w", stdout))
            execv(BENCH_COMMAND, (char *const *)command);
        _exit(FAILED);
    }
    return await();
}

struct task {
    const char *title, *small, *large;
    int recordings; /* How many it reads. */
    const char *words[MOST_WORDS];
};

/* The floor is the JSON report, which reads and prints every row too. */
static bool measure(const struct task *task)
{
    static const char *const report[MOST_WORDS] = {"report", "@", "--format", "json"};
    double small = INFINITY, large = INFINITY, least = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        small = fmin(small, cost_of(task->words, task->small).seconds);
        large = fmin(large, cost_of(task->words, task->large).seconds);
        least = fmin(least, cost_of(report, task->large).seconds * task->recordings);
    }
    bool fits = large / small <= MOST_GROWTH && large / least <= MOST_TIMES_REPORT;
    printf("%-16s %7.3f s %7.3f s %7.1f %9.1f  %s\n", task->title, small, large, large / small,
           large / least, fits ? "ok" : "MISS");
    fflush(stdout);
    return fits;
}

static bool measure_compare(const char *title, const char *base, const char *new,
                            const char *format)
{
    const char *const commands[2][MOST_WORDS] = {{"compare", base, new, "--format", format},
                                                 {"report", base, "--format", format}};
    struct cost least[2] = {{INFINITY, INFINITY}, {INFINITY, INFINITY}};
    for (int i = 0; i < 2 * ROUNDS; i++) {
        struct cost cost = cost_of(commands[i % 2], NULL), *known = &least[i % 2];
        *known = (struct cost){fmin(known->seconds, cost.seconds), fmin(known->mib, cost.mib)};
    }
    double time = least[0].seconds / least[1].seconds, memory = least[0].mib / least[1].mib;
    bool fits = time <= MOST_TIMES_ONE_SIDE && memory <= MOST_TIMES_ONE_SIDE;
    printf("%-14s %-5s %7.3f s %9.1f %7.1f MiB %9.1f  %s\n", title, format, least[0].seconds, time,
           least[0].mib, memory, fits ? "ok" : "MISS");
    fflush(stdout);
    return fits;
}

static bool measure_compares(void)
{
    record("wide base", spread, PATHS);
    record("wide new", spread, PATHS);
    record("tall base", recurse, DEPTH);
    record("tall new", recurse, DEPTH);
    printf("\n%-20s %9s %9s %11s %9s\n", "compare", "CPU time", "x report", "peak RSS", "x report");
    fflush(stdout);
    bool fits = true;
    for (int is_json = 0; is_json < 2; is_json++) {
        fits &=
            measure_compare("200,000 paths", "wide base", "wide new", is_json ? "json" : "text");
        fits &= measure_compare("depth 1,000", "tall base", "tall new", is_json ? "json" : "text");
    }
    printf("Each may be %.0f times that of the report of one side.\n", MOST_TIMES_ONE_SIDE);
    return fits;
}

int main(void)
{
    static const struct task tasks[] = {
        {"top, counters", "few", "many", 1, {"top", "@", "--once"}},
        {"top, depth", "shallow", "deep", 1, {"top", "@", "--once"}},
        {"compare, depth", "shallow", "deep", 2, {"compare", "@", "@"}},
        {"stats, depth", "shallow", "deep", 1, {"report", "@", "--view", "stats"}}};
    enter_scratch_folder(FAILED);
    record("few", set_counters, SMALL);
    record("many", set_counters, LARGE);
    record("shallow", descend, SMALL);
    record("deep", descend, LARGE);

    printf("%-16s %9d %9d %7s %9s\n", "CPU time", SMALL, LARGE, "growth", "x report");
    fflush(stdout);
    bool fits = true;
    for (size_t i = 0; i < sizeof tasks / sizeof *tasks; i++)
        fits &= measure(&tasks[i]);
    printf("Growth may be %.0f, and the time %.0f times that of the JSON report.\n", MOST_GROWTH,
           MOST_TIMES_REPORT);
    fflush(stdout);
    fits &= measure_compares();
    return fits ? 0 : MISSED;
}
