#include "bare_calls.h"
#include "case.h"

#include <lapwing/lapwing.h>

#include <sys/time.h>

enum {
    SIBLINGS = 200,
    MODEL_SITES = 500,
    BRANCHES = 100,
    PATHS = BRANCHES * BRANCHES,
    DYNAMIC_NAMES = 16
};

static char names[PATHS][24];
static lapwing_site_ sites[PATHS];

/* What LAPWING_SCOPE expands to, with the site picked from an array: a jump to one of 10,000
 * written-out sites would add the benchmark's own mispredictions to the figure. */
#define SCOPE_NUMBER(number) LAPWING_BLOCK_(lapwing_scope_open_(&sites[number], names[number]))

void bench_cases_prepare(void)
{
    for (int i = 0; i < PATHS; i++)
        snprintf(names[i], sizeof names[i], "layer.%d.attention", i);
}

static uint32_t random_below(uint32_t limit)
{
    static _Thread_local uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(((state >> 32) * limit) >> 32);
}

static uint64_t one_site(uint64_t scopes)
{
    for (uint64_t i = 0; i < scopes; i++) {
        LAPWING_SCOPE("empty");
    }
    return scopes;
}

/* clang-format off */
#define ONE(name) { LAPWING_SCOPE(name); }
#define TEN(stem) ONE(stem "0") ONE(stem "1") ONE(stem "2") ONE(stem "3") ONE(stem "4") \
                  ONE(stem "5") ONE(stem "6") ONE(stem "7") ONE(stem "8") ONE(stem "9")
#define HUNDRED(stem) TEN(stem "0") TEN(stem "1") TEN(stem "2") TEN(stem "3") TEN(stem "4") \
                      TEN(stem "5") TEN(stem "6") TEN(stem "7") TEN(stem "8") TEN(stem "9")
/* clang-format on */

static uint64_t nested_siblings(uint64_t scopes) /* NOLINT(readability-function-size) */
{
    uint64_t done = 0;
    for (; done < scopes; done += SIBLINGS + 1) {
        LAPWING_SCOPE("parent");
        HUNDRED("sibling 0")
        HUNDRED("sibling 1")
    }
    return done;
}

static uint64_t model_pass(uint64_t scopes) /* NOLINT(readability-function-size) */
{
    uint64_t done = 0;
    for (; done < scopes; done += MODEL_SITES) {
        HUNDRED("operator 0")
        HUNDRED("operator 1")
        HUNDRED("operator 2")
        HUNDRED("operator 3")
        HUNDRED("operator 4")
    }
    return done;
}

static uint64_t next(uint64_t scopes)
{
    uint64_t done = 1;
    LAPWING_BEGIN("first");
    for (; done < scopes; done += 4) {
        LAPWING_NEXT("second");
        LAPWING_NEXT("third");
        LAPWING_NEXT("fourth");
        LAPWING_NEXT("first");
    }
    LAPWING_END();
    return done;
}

static uint64_t sampled(uint64_t scopes)
{
    for (uint64_t i = 0; i < scopes; i++) {
        LAPWING_SCOPE_SAMPLED("sampled", 64);
    }
    return scopes;
}

static uint64_t dynamic_name(uint64_t scopes)
{
    for (uint64_t i = 0; i < scopes; i++) {
        LAPWING_SCOPE_DYNAMIC(names[0]);
    }
    return scopes;
}

static uint64_t dynamic_names(uint64_t scopes)
{
    for (uint64_t i = 0; i < scopes; i++) {
        LAPWING_SCOPE_DYNAMIC(names[i % DYNAMIC_NAMES]);
    }
    return scopes;
}

static uint64_t random_tree(uint64_t scopes)
{
    uint64_t done = 0;
    for (; done < scopes; done += 2) {
        uint32_t parent = random_below(BRANCHES), child = BRANCHES + random_below(BRANCHES);
        SCOPE_NUMBER(parent);
        SCOPE_NUMBER(child);
    }
    return done;
}

static uint64_t random_siblings(uint64_t scopes)
{
    for (uint64_t i = 0; i < scopes; i++) {
        uint32_t path = random_below(PATHS);
        SCOPE_NUMBER(path);
    }
    return scopes;
}

/* A histogram grows with the range of its values: these last from 50 ns to 50 times that. */
static uint64_t varied_siblings(uint64_t scopes)
{
    for (uint64_t i = 0; i < scopes; i++) {
        uint32_t path = random_below(PATHS);
        int64_t until = lapwing_now_ns() + 50 + random_below(2450);
        SCOPE_NUMBER(path);
        while (lapwing_now_ns() < until)
            continue;
    }
    return scopes;
}

static uint64_t bare_calls(uint64_t scopes)
{
    for (uint64_t i = 0; i < scopes; i++) {
        bench_bare_open();
        bench_bare_close();
    }
    return scopes;
}

static uint64_t stat_durations(uint64_t samples)
{
    lapwing_stat *stat = lapwing_stat_get("bench", "stat");
    for (uint64_t i = 0; i < samples; i++)
        lapwing_stat_add_duration(stat, (int64_t)(1000 + i));
    return samples;
}

static uint64_t stat_values(uint64_t samples)
{
    lapwing_stat *stat = lapwing_stat_get("bench", "stat");
    for (int64_t i = 0; i < (int64_t)samples; i++)
        lapwing_stat_add_value(stat, (double)i);
    return samples;
}

static uint64_t with_threshold(uint64_t scopes)
{
    for (uint64_t i = 0; i < scopes; i++) {
        LAPWING_SCOPE_WITH("request", LAPWING_THRESHOLD(INT64_MAX, "GET /"));
    }
    return scopes;
}

static int64_t microseconds(void)
{
    struct timeval now;
    gettimeofday(&now, NULL);
    return (int64_t)now.tv_sec * 1000000 + now.tv_usec;
}

/* The timer that a runtime writes for itself. */
static uint64_t own_totals(uint64_t scopes)
{
    static _Thread_local volatile struct {
        int64_t calls, microseconds;
    } totals;
    for (uint64_t i = 0; i < scopes; i++) {
        int64_t start = microseconds();
        totals.microseconds += microseconds() - start;
        totals.calls++;
    }
    return scopes;
}

const struct bench_case bench_cases[] = {
    {"site", 1, 1.15, one_site, BENCH_COST, BENCH_LAPWING, "one empty scope", 1.05},
    {"site", 2, 1.15, one_site, BENCH_COST, BENCH_LAPWING, "one empty scope", 1.05},
    {"nested", 1, 1.25, nested_siblings, BENCH_COST, BENCH_LAPWING, "200 siblings in a parent",
     1.15},
    {"nested", 2, 1.25, nested_siblings, BENCH_COST, BENCH_LAPWING, "200 siblings in a parent",
     1.15},
    {"next", 1, 0.65, next, BENCH_COST, BENCH_LAPWING, "LAPWING_NEXT, 4 in turn", 0},
    {"next", 2, 0.65, next, BENCH_COST, BENCH_LAPWING, "LAPWING_NEXT, 4 in turn", 0},
    {"sampled", 1, 0.3, sampled, BENCH_COST, BENCH_LAPWING, "1 call in 64 timed", 0},
    {"sampled", 2, 0.3, sampled, BENCH_COST, BENCH_LAPWING, "1 call in 64 timed", 0},
    {"off", 1, 0.08, one_site, BENCH_COST, BENCH_LAPWING_OFF, "LAPWING_ENABLE=0", 0},
    {"off", 2, 0.08, one_site, BENCH_COST, BENCH_LAPWING_OFF, "LAPWING_ENABLE=0", 0},
    {"dynamic", 1, 1.8, dynamic_name, BENCH_COST, BENCH_LAPWING, "a 17-byte dynamic name", 0},
    {"dynamic", 2, 1.8, dynamic_name, BENCH_COST, BENCH_LAPWING, "a 17-byte dynamic name", 0},
    {"dynamic-16", 1, 0, dynamic_names, BENCH_COST, BENCH_LAPWING, "16 such names in turn", 0},
    {"random-tree", 1, 3, random_tree, BENCH_COST, BENCH_LAPWING, "100 x 100 paths, random order",
     0},
    {"random-flat", 1, 4, random_siblings, BENCH_COST, BENCH_LAPWING,
     "10,000 siblings, random order", 0},
    {"cold", 1, 3.5, model_pass, BENCH_COLD, BENCH_LAPWING, "500 sites after a flush", 0},
    {"timeline", 1, 1.25, one_site, BENCH_COST, BENCH_LAPWING_WRAPPED, "once the ring has wrapped",
     1.15},
    {"timeline", 2, 1.25, one_site, BENCH_COST, BENCH_LAPWING_WRAPPED, "once the ring has wrapped",
     1.15},
    {"timeline-new", 1, 1.6, one_site, BENCH_COST, BENCH_LAPWING_FILLING, "while the ring fills",
     0},
    {"timeline-new", 2, 1.6, one_site, BENCH_COST, BENCH_LAPWING_FILLING, "while the ring fills",
     0},
    {"stat", 1, 0.3, stat_durations, BENCH_COST, BENCH_LAPWING, "adding a duration", 0},
    {"stat", 2, 0.3, stat_durations, BENCH_COST, BENCH_LAPWING, "adding a duration", 0},
    {"stat-value", 1, 0.3, stat_values, BENCH_COST, BENCH_LAPWING, "adding a plain value", 0},
    {"threshold", 1, 1.3, with_threshold, BENCH_COST, BENCH_LAPWING, "LAPWING_SCOPE_WITH one", 0},
    {"nvtx", 1, 2.5, BENCH_NVTX(bench_nvtx_ascii), BENCH_COST, BENCH_LAPWING_NVTX,
     "push and pop, a 17-byte name", 0},
    {"nvtx", 2, 2.5, BENCH_NVTX(bench_nvtx_ascii), BENCH_COST, BENCH_LAPWING_NVTX,
     "push and pop, a 17-byte name", 0},
    {"nvtx-domain", 1, 2.5, BENCH_NVTX(bench_nvtx_registered), BENCH_COST, BENCH_LAPWING_NVTX,
     "with a registered string", 0},
    {"nvtx-nested", 1, 2.5, BENCH_NVTX(bench_nvtx_nested), BENCH_COST, BENCH_LAPWING_NVTX,
     "200 siblings in a domain", 0},
    {"nvtx-wide", 1, 2.5, BENCH_NVTX(bench_nvtx_wide), BENCH_COST, BENCH_LAPWING_NVTX,
     "17 wide characters", 0},
    {"bare-calls", 1, 0, bare_calls, BENCH_COST, BENCH_OWN_TOTALS, "the floor, in a library", 0},
    {"tracy", 1, 0, NULL, BENCH_COST, BENCH_TRACY, "ZoneScopedN, with no server", 0},
    {"tracy", 2, 0, NULL, BENCH_COST, BENCH_TRACY, "ZoneScopedN, with no server", 0},
    {"gettimeofday", 1, 0, own_totals, BENCH_COST, BENCH_OWN_TOTALS, "with thread-local totals", 0},
    {"gettimeofday", 2, 0, own_totals, BENCH_COST, BENCH_OWN_TOTALS, "with thread-local totals", 0},
    {"memory", 1, 2, random_siblings, BENCH_MEMORY, BENCH_LAPWING, "a path of empty scopes", 0},
    {"memory-wide", 1, 2, varied_siblings, BENCH_MEMORY, BENCH_LAPWING, "a path of 50 to 2,500 ns",
     0},
    {"start-up", 1, 1, one_site, BENCH_START_UP, BENCH_LAPWING, "the first scope of a process", 0},
};
const size_t bench_case_count = sizeof bench_cases / sizeof *bench_cases;
