/* A command to benchmark. Its first argument says what it records. */
#include <lapwing/lapwing.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void spin(int64_t ns)
{
    for (int64_t until = lapwing_now_ns() + ns; lapwing_now_ns() < until;) {
    }
}

static void every_kind(int steps)
{
    LAPWING_PHASE("execute");
    for (int i = 0; i < steps; i++) {
        LAPWING_LAP("step", i);
        LAPWING_SCOPE("attention");
        lapwing_stat_add_duration(lapwing_stat_get("model", "token"), 1000 * (i + 1));
    }
    lapwing_stat_add_value(lapwing_stat_get(NULL, "loss"), -0.1);
    LAPWING_COUNTER("queue", 1e-9);
}

/* Names of letters, which are never merged as numbers are. */
static const char *name_of(const char *stem, long number)
{
    static char name[64];
    int length = snprintf(name, sizeof name, "%s", stem);
    for (int i = 0; i < 8; i++, number /= 16)
        name[length++] = (char)('g' + number % 16);
    name[length] = '\0';
    return name;
}

static void leaves(const char *stem, long from, long count)
{
    for (long i = from; i < from + count; i++) {
        LAPWING_SCOPE_DYNAMIC(name_of(stem, i));
    }
}

/* The costly path is made last. */
static void many_paths(const char *stem, long count)
{
    LAPWING_SCOPE("main");
    leaves(stem, 0, count);
    LAPWING_SCOPE_DYNAMIC(stem);
    LAPWING_SCOPE("costly");
    spin(20000000);
}

static int refuse(void *context, uint64_t iteration)
{
    (void)context;
    return iteration > 0;
}

static void fail_a_phase(void)
{
    lapwing_phase_options options = LAPWING_INIT(lapwing_phase_options);
    options.runs = 3;
    lapwing_phase_run("load", refuse, NULL, &options, NULL);
}

/* It records only once a later run has made the file "go", and then makes "done". */
static void linger(void)
{
    for (int i = 0; i < 20000 && access("go", F_OK) != 0; i++)
        usleep(1000);
    {
        LAPWING_SCOPE("left behind");
    }
    fclose(fopen("done", "w"));
}

int main(int argc, char **argv)
{
    const char *mode = argv[1], *stem = argc > 3 ? argv[3] : "";
    long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    if (strcmp(mode, "kinds") == 0)
        every_kind((int)count);
    if (strcmp(mode, "paths") == 0)
        many_paths(stem, count);
    if (strcmp(mode, "roots") == 0)
        leaves(stem, 0, count);
    if (strcmp(mode, "varying") == 0)
        leaves("", getpid() * count, count);
    for (long i = 0; strcmp(mode, "stats") == 0 && i < count; i++)
        lapwing_stat_add_value(lapwing_stat_get(NULL, name_of("", i)), 1);
    if (strcmp(mode, "fail") == 0)
        fail_a_phase();
    if (strcmp(mode, "stray") == 0)
        LAPWING_END();
    if (strcmp(mode, "linger") == 0)
        linger();
    if (strcmp(mode, "exit") == 0 || strcmp(mode, "_exit") == 0 || strcmp(mode, "die") == 0) {
        LAPWING_PHASE("work");
        spin(1000000);
        if (*mode == 'd')
            raise(SIGKILL);
        (*mode == '_' ? _exit : exit)(0);
    }
    return 0;
}
