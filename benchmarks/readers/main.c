/* How the CPU time of `top`, `compare` and the stats view grows with counters and with depth, and
 * what `compare` costs beside `report`. */
#include "../child.h"
#include "../scratch_folder.h"
#include "../shown_row.h"
#include "../stopping.h"

#include <lapwing/lapwing.h>

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SMALL = 10000,
    LARGE = 100000,
    PATHS = 200000,
    WIDE = 500,
    DEPTH = 1000,
    LEAVES = 10,
    CALLS = 6,
    MOST_ROUNDS = 12,
    MOST_WORDS = 6
};

/* For ten times the input. Sorting and the caches make it over 10, and a square would be 100. */
#define MOST_GROWTH 20.0
#define MOST_TIMES_REPORT 4.0

#define MOST_TIMES_ONE_SIDE 3.0
#define NOISE 0.15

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
    await_child();
}

/* A word "@" stands for the recording. */
static struct child_cost cost_of(const char *const *words, const char *recording)
{
    if (fork() == 0) {
        const char *command[MOST_WORDS + 2] = {"lapwing"};
        for (int i = 0; i < MOST_WORDS && words[i]; i++)
            command[i + 1] = *words[i] == '@' ? recording : words[i];
        if (freopen("/dev/null", "w", stdout))
            execv(BENCH_COMMAND, (char *const *)command);
        _exit(FAILED);
    }
    return await_child();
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
    struct ratios growth = {0}, cost = {0};
    while (cost.count < MOST_ROUNDS &&
           !(is_clear(&growth, MOST_GROWTH, NOISE) && is_clear(&cost, MOST_TIMES_REPORT, NOISE))) {
        double small = cost_of(task->words, task->small).cpu_seconds;
        double large = cost_of(task->words, task->large).cpu_seconds;
        add_ratio(&growth, large / small);
        add_ratio(&cost, large / cost_of(report, task->large).cpu_seconds / task->recordings);
    }
    return show_row((struct table_row){
        "readers", CELL("CPU time of %s, and over the JSON report's", task->title),
        CELL("%.1f and %.1f times", typical_ratio(&growth), typical_ratio(&cost)),
        CELL("%g and %g times", MOST_GROWTH, MOST_TIMES_REPORT), "",
        typical_ratio(&growth) > MOST_GROWTH || typical_ratio(&cost) > MOST_TIMES_REPORT});
}

static bool measure_compare(const char *title, const char *base, const char *new,
                            const char *format)
{
    const char *const compare[MOST_WORDS] = {"compare", base, new, "--format", format};
    const char *const report[MOST_WORDS] = {"report", base, "--format", format};
    struct ratios time = {0}, memory = {0};
    while (time.count < MOST_ROUNDS && !is_clear(&time, MOST_TIMES_ONE_SIDE, NOISE)) {
        struct child_cost both = cost_of(compare, NULL), one = cost_of(report, NULL);
        add_ratio(&time, both.cpu_seconds / one.cpu_seconds);
        add_ratio(&memory, both.mib / one.mib);
    }
    return show_row((struct table_row){
        "readers",
        CELL("CPU time and peak RSS of `compare` %s, as `%s`, over one side's report", title,
             format),
        CELL("%.1f and %.1f times", typical_ratio(&time), typical_ratio(&memory)),
        CELL("%g times", MOST_TIMES_ONE_SIDE), "",
        fmax(typical_ratio(&time), typical_ratio(&memory)) > MOST_TIMES_ONE_SIDE});
}

static bool measure_compares(void)
{
    record("wide base", spread, PATHS);
    record("wide new", spread, PATHS);
    record("tall base", recurse, DEPTH);
    record("tall new", recurse, DEPTH);
    bool fits = true;
    for (int is_json = 0; is_json < 2; is_json++) {
        const char *format = is_json ? "json" : "text";
        fits &= measure_compare("at 200,000 paths", "wide base", "wide new", format);
        fits &= measure_compare("at a depth of 1,000", "tall base", "tall new", format);
    }
    return fits;
}

int main(void)
{
    static const struct task tasks[] = {
        {"`top` for ten times the counters", "few", "many", 1, {"top", "@", "--once"}},
        {"`top` for ten times the depth", "shallow", "deep", 1, {"top", "@", "--once"}},
        {"`compare` for ten times the depth", "shallow", "deep", 2, {"compare", "@", "@"}},
        {"`--view stats` for ten times the depth",
         "shallow",
         "deep",
         1,
         {"report", "@", "--view", "stats"}}};
    enter_scratch_folder(FAILED);
    record("few", set_counters, SMALL);
    record("many", set_counters, LARGE);
    record("shallow", descend, SMALL);
    record("deep", descend, LARGE);

    bool fits = true;
    for (size_t i = 0; i < sizeof tasks / sizeof *tasks; i++)
        fits &= measure(&tasks[i]);
    fits &= measure_compares();
    return fits ? 0 : MISSED;
}
