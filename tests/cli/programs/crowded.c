/* Records more than a page has room for: stats COUNT, paths or phases. */
#include <lapwing/lapwing.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    KEPT_PATHS = 29998,
    CHEAP_PATHS = 1000,
    PHASES = 150
};

static long now = 1000000000;

/* The clock moves only when it is told to. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    (void)clock;
    *time = (struct timespec){now / 1000000000, now % 1000000000};
    return 0;
}

static const char *numbered(const char *word, long number)
{
    static char name[32];
    snprintf(name, sizeof name, "%s %ld", word, number);
    return name;
}

static void spend(const char *word, long paths, long ns)
{
    for (long i = 0; i < paths; i++) {
        LAPWING_SCOPE_DYNAMIC(numbered(word, i));
        now += ns;
    }
}

static int step(void *context, uint64_t iteration)
{
    (void)context, (void)iteration;
    now += 1000;
    return 0;
}

int main(int argc, char **argv)
{
    setenv("LAPWING_MAX_NAMES", "1000000", 1);
    for (long i = 0; argc == 3 && i < strtol(argv[2], NULL, 10); i++)
        lapwing_stat_add_value(lapwing_stat_get("queues", numbered("queue", i)), (double)i);
    for (long i = 0; strcmp(argv[1], "phases") == 0 && i < PHASES; i++)
        lapwing_phase_run(numbered("phase", i), step, NULL, NULL, NULL);
    if (strcmp(argv[1], "paths") == 0) {
        LAPWING_BEGIN("costly");
        spend("op", KEPT_PATHS, 10000);
        LAPWING_NEXT("crowd");
        spend("inner", CHEAP_PATHS, 5000);
        LAPWING_END();
        spend("outer", CHEAP_PATHS, 9000);
    }
    return 0;
}
