#include "bare_calls.h"
#include "case.h"
#include "flush.h"

#include <lapwing/lapwing.h>

#include <sys/time.h>

#define SCOPE LAPWING_SCOPE
#include "shapes.h"

enum {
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

#define OPERATOR(name)       \
    {                        \
        LAPWING_SCOPE(name); \
        bench_operator();    \
    }

static uint64_t operators(uint64_t scopes) /* NOLINT(readability-function-size) */
{
    uint64_t done = 0;
    for (; done < scopes; done += 100) {
        HUNDRED(OPERATOR, "operator ")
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
    {.name = "site",
     .description = "One empty scope",
     .workload = bench_one_site,
     .also_two_threads = true,
     .target = 1.15,
     .amd_target = 1.05},
    {.name = "nested",
     .description = "200 siblings in a parent",
     .workload = bench_siblings,
     .also_two_threads = true,
     .target = 1.25,
     .amd_target = 1.15},
    {.name = "cold",
     .description = "500 sites after the caches were flushed",
     .workload = bench_model_pass,
     .measure = BENCH_COLD,
     .target = 3.5},
    {.name = "cold-each",
     .description = "100 scopes that each flush the core's caches",
     .workload = operators,
     .measure = BENCH_COLD_EACH},
    {.name = "random-tree",
     .description = "100 × 100 paths in random order",
     .workload = random_tree,
     .has_many_paths = true,
     .target = 3},
    {.name = "random-flat",
     .description = "10,000 siblings in random order",
     .workload = random_siblings,
     .has_many_paths = true,
     .target = 4},
    {.name = "next",
     .description = "`LAPWING_NEXT`",
     .workload = next,
     .also_two_threads = true,
     .target = 0.65},
    {.name = "sampled",
     .description = "1 call in 64 timed",
     .workload = sampled,
     .also_two_threads = true,
     .target = 0.3},
    {.name = "off",
     .description = "`LAPWING_ENABLE=0`",
     .workload = bench_one_site,
     .recorder = BENCH_LAPWING_OFF,
     .also_two_threads = true,
     .target = 0.08},
    {.name = "dynamic",
     .description = "A 17-byte dynamic name",
     .workload = dynamic_name,
     .also_two_threads = true,
     .target = 1.8},
    {.name = "dynamic-16", .description = "16 such names in turn", .workload = dynamic_names},
    {.name = "timeline",
     .description = "With the timeline, once its ring has wrapped",
     .workload = bench_one_site,
     .recorder = BENCH_LAPWING_WRAPPED,
     .also_two_threads = true,
     .target = 1.25,
     .amd_target = 1.15},
    {.name = "timeline-new",
     .description = "While the ring fills",
     .workload = bench_one_site,
     .recorder = BENCH_LAPWING_FILLING,
     .also_two_threads = true,
     .target = 1.6},
    {.name = "stat",
     .description = "Adding a duration to a stat",
     .workload = stat_durations,
     .also_two_threads = true,
     .target = 0.3},
    {.name = "stat-value",
     .description = "Adding a plain value",
     .workload = stat_values,
     .target = 0.3},
    {.name = "threshold",
     .description = "`LAPWING_SCOPE_WITH` a threshold",
     .workload = with_threshold,
     .target = 1.3},
    {.name = "memory",
     .description = "A path of empty scopes, with its histogram",
     .workload = random_siblings,
     .measure = BENCH_MEMORY,
     .target = 2},
    {.name = "memory-wide",
     .description = "A path of 50 to 2,500 ns",
     .workload = varied_siblings,
     .measure = BENCH_MEMORY,
     .target = 2},
    {.name = "start-up",
     .description = "A process's first scope, which creates its file",
     .workload = bench_one_site,
     .measure = BENCH_START_UP,
     .target = 2},
    {.name = "nvtx",
     .description = "`nvtxRangePushA` and a pop, with a 17-byte name",
     .workload = BENCH_NVTX(bench_nvtx_ascii),
     .recorder = BENCH_LAPWING_NVTX,
     .also_two_threads = true,
     .target = 2.5},
    {.name = "nvtx-domain",
     .description = "A registered string in a domain, as Python sends",
     .workload = BENCH_NVTX(bench_nvtx_registered),
     .recorder = BENCH_LAPWING_NVTX,
     .target = 2.5},
    {.name = "nvtx-nested",
     .description = "200 siblings in a domain, inside a parent",
     .workload = BENCH_NVTX(bench_nvtx_nested),
     .recorder = BENCH_LAPWING_NVTX,
     .target = 2.5},
    {.name = "nvtx-wide",
     .description = "`nvtxRangePushW` with 17 characters",
     .workload = BENCH_NVTX(bench_nvtx_wide),
     .recorder = BENCH_LAPWING_NVTX,
     .target = 2.5},
    {.name = "bare-calls",
     .description = "`bare-calls`",
     .workload = bare_calls,
     .recorder = BENCH_OWN_TOTALS,
     .beside = "site"},
    {.name = "gettimeofday",
     .description = "`gettimeofday`",
     .workload = own_totals,
     .recorder = BENCH_OWN_TOTALS,
     .also_two_threads = true,
     .beside = "site"},
    {.name = "tracy",
     .description = "Tracy with a stand-in server",
     .peer_workload = "bench_one_site",
     .recorder = BENCH_TRACY,
     .also_two_threads = true,
     .beside = "site"},
    {.name = "tracy-nested",
     .description = "Tracy with a stand-in server",
     .peer_workload = "bench_siblings",
     .recorder = BENCH_TRACY,
     .beside = "nested"},
    {.name = "tracy-cold",
     .description = "Tracy with a stand-in server",
     .peer_workload = "bench_model_pass",
     .measure = BENCH_COLD,
     .recorder = BENCH_TRACY,
     .beside = "cold"},
    {.name = "lttng",
     .description = "LTTng",
     .peer_workload = "bench_one_site",
     .recorder = BENCH_LTTNG,
     .also_two_threads = true,
     .beside = "site"},
    {.name = "lttng-nested",
     .description = "LTTng",
     .peer_workload = "bench_siblings",
     .recorder = BENCH_LTTNG,
     .beside = "nested"},
    {.name = "lttng-cold",
     .description = "LTTng",
     .peer_workload = "bench_model_pass",
     .measure = BENCH_COLD,
     .recorder = BENCH_LTTNG,
     .beside = "cold"},
};
const size_t bench_case_count = sizeof bench_cases / sizeof *bench_cases;
