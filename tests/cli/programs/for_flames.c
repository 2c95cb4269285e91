/* Records what the flame graph's tests ask for: tree NAME, wide, deep, reset or candidates.
 * It runs on shared_clock.c, so each sleep is exact. */
#include <lapwing/lapwing.h>

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    WIDE = 10000,
    DEEP = 20000
};

static void pass(int64_t ns)
{
    nanosleep(&(struct timespec){.tv_nsec = ns}, NULL);
}

static void work(const char *name, int64_t ns)
{
    LAPWING_SCOPE_DYNAMIC(name);
    pass(ns);
}

/* Killed inside serve › stall. */
static int tree(const char *name)
{
    LAPWING_SCOPE("serve");
    for (int64_t i = 1; i <= 20; i++) {
        LAPWING_BEGIN("parse");
        work("copy", 100000 * i);
        pass(50000);
        LAPWING_NEXT("decode");
        work("copy", 1000000);
        LAPWING_BEGIN("decode");
        work(name, 3000000);
        LAPWING_END();
        LAPWING_END();
    }
    for (int i = 0; i < 1000; i++) {
        LAPWING_SCOPE_SAMPLED("lookup", 16);
        pass(2000);
    }
    LAPWING_SCOPE("stall");
    work("retry", 30000000);
    return raise(SIGKILL);
}

/* Only the parent is reset, so its child has more time. */
static int reset_parent(void)
{
    for (int i = 0; i < 100; i++) {
        if (i == 99)
            lapwing_stat_reset(NULL, "epoch");
        LAPWING_SCOPE("epoch");
        work("step", 1000000);
    }
    work("save", 25000000);
    return 0;
}

static int candidate(void *is_new, uint64_t iteration)
{
    (void)iteration;
    work("shared", is_new ? 4000000 : 500000);
    work(is_new ? "fused" : "plain", 500000);
    return 0;
}

static int candidates(void)
{
    lapwing_candidate list[] = {{"old", candidate, NULL, 0}, {"young", candidate, list, 0}};
    lapwing_bench_options options = LAPWING_INIT(lapwing_bench_options);
    options.runs = 12;
    return lapwing_bench_compare(NULL, list, 2, &options, NULL);
}

int main(int argc, char **argv)
{
    if (argc == 3)
        return tree(argv[2]);
    if (strcmp(argv[1], "reset") == 0)
        return reset_parent();
    if (strcmp(argv[1], "candidates") == 0)
        return candidates();
    for (int i = 0; i < WIDE && strcmp(argv[1], "wide") == 0; i++) {
        char name[32];
        snprintf(name, sizeof name, "op%05d", i);
        work(name, 2000);
    }
    if (strcmp(argv[1], "deep") == 0) {
        for (int i = 0; i < DEEP; i++)
            LAPWING_BEGIN("descend");
        work("bottom", 20000000);
        for (int i = 0; i < DEEP; i++)
            LAPWING_END();
    }
    return 0;
}
