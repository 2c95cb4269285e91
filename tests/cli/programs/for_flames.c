/* Records what the flame graph's tests ask for: tree NAME, wide, deep or candidates. */
#include <lapwing/lapwing.h>

#include <signal.h>
#include <stdio.h>
#include <string.h>

enum {
    WIDE = 10000,
    DEEP = 20000
};

static void spin(const char *name, int64_t ns)
{
    LAPWING_SCOPE_DYNAMIC(name);
    for (int64_t until = lapwing_now_ns() + ns; lapwing_now_ns() < until;) {
    }
}

/* Killed inside serve › stall. */
static int tree(const char *name)
{
    LAPWING_SCOPE("serve");
    for (int64_t i = 1; i <= 20; i++) {
        LAPWING_BEGIN("parse");
        spin("copy", 100000 * i);
        LAPWING_NEXT("decode");
        spin("copy", 1000000);
        LAPWING_BEGIN("decode");
        spin(name, 3000000);
        LAPWING_END();
        LAPWING_END();
    }
    for (int i = 0; i < 1000; i++) {
        LAPWING_SCOPE_SAMPLED("lookup", 16);
    }
    LAPWING_SCOPE("stall");
    spin("retry", 30000000);
    return raise(SIGKILL);
}

static int candidate(void *is_new, uint64_t iteration)
{
    (void)iteration;
    spin("shared", is_new ? 4000000 : 500000);
    spin(is_new ? "fused" : "plain", 500000);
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
    if (strcmp(argv[1], "candidates") == 0)
        return candidates();
    for (int i = 0; i < WIDE && strcmp(argv[1], "wide") == 0; i++) {
        char name[32];
        snprintf(name, sizeof name, "op%05d", i);
        spin(name, 2000);
    }
    if (strcmp(argv[1], "deep") == 0) {
        for (int i = 0; i < DEEP; i++)
            LAPWING_BEGIN("descend");
        spin("bottom", 20000000);
        for (int i = 0; i < DEEP; i++)
            LAPWING_END();
    }
    return 0;
}
