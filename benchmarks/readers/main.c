/* How the CPU time of `top`, `compare` and the stats view grows with counters and with depth. */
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
    ROUNDS = 5,
    MOST_WORDS = 6
};

/* For ten times the input. Sorting and the caches make it over 10, and a square would be 100. */
#define MOST_GROWTH 20.0
#define MOST_TIMES_REPORT 4.0

/* Gives the child's CPU seconds. */
static double await(void)
{
    int status = 0;
    struct rusage usage;
    if (wait3(&status, 0, &usage) < 0 || status != 0)
        errx(FAILED, "a measurement failed");
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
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

static void record(const char *recording, void (*program)(int), int size)
{
    if (fork() == 0) {
        clearenv();
        setenv("LAPWING_OUTPUT", recording, 1);
        setenv("LAPWING_MAX_DEPTH", "200000", 1);
        program(size);
        _exit(0);
    }
    await();
}

/* A word "@" stands for the recording. */
static double cpu_seconds(const char *const *words, const char *recording)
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
        small = fmin(small, cpu_seconds(task->words, task->small));
        large = fmin(large, cpu_seconds(task->words, task->large));
        least = fmin(least, cpu_seconds(report, task->large) * task->recordings);
    }
    bool fits = large / small <= MOST_GROWTH && large / least <= MOST_TIMES_REPORT;
    printf("%-16s %7.3f s %7.3f s %7.1f %9.1f  %s\n", task->title, small, large, large / small,
           large / least, fits ? "ok" : "MISS");
    fflush(stdout);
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
    return fits ? 0 : MISSED;
}
