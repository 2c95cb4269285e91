/* A job that does as it is told on standard input, and answers each line once it has. */
#include <lapwing/lapwing.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void call(const char *name, long count, long microseconds)
{
    for (long i = 0; i < count; i++) {
        LAPWING_SCOPE_DYNAMIC(name);
        if (microseconds)
            nanosleep(&(struct timespec){.tv_nsec = microseconds * 1000}, NULL);
    }
}

static void answer(void)
{
    puts("done");
    fflush(stdout);
}

static void hang_untimed(void)
{
    const int calls = 3;
    for (int i = 1; i <= calls; i++) {
        LAPWING_SCOPE_SAMPLED("rare", 1000000);
        if (i == calls) {
            answer();
            getchar();
        }
    }
}

static void spin(void)
{
    LAPWING_SCOPE("loop");
    answer();
    for (;;)
        call("turn", 1, 0);
}

static void burn(long microseconds)
{
    for (clock_t until = clock() + microseconds; clock() < until;) {
    }
}

/* Only the first call of all is timed. The last of these has a child. */
static void sample(const char *name, long count, long microseconds)
{
    for (long i = 1; i <= count; i++) {
        LAPWING_SCOPE_SAMPLED("sampled", UINT32_MAX);
        if (i == count && *name)
            call(name, 1, microseconds);
        else if (!*name)
            nanosleep(&(struct timespec){.tv_nsec = microseconds * 1000}, NULL);
    }
}

static void meet(const char *name, long rounds)
{
    const int participants = 4, late = 2;
    lapwing_barrier *barrier = lapwing_barrier_get(NULL, name, participants);
    for (long round = 0; round < rounds; round++)
        for (int id = 0; id < participants; id++)
            lapwing_barrier_add_duration(barrier, id, round, id == late ? 2000 : 1000);
}

static void arrive(const char *name, long id, long round)
{
    lapwing_barrier_arrive(lapwing_barrier_get("trainer", name, 4), (int)id, round);
}

static void obey(void);

static void enter(const char *name) // NOLINT(misc-no-recursion)
{
    LAPWING_SCOPE_DYNAMIC(name);
    answer();
    obey();
    exit(0);
}

/* A line is "VERB COUNT MICROSECONDS NAME", and a `|` in the name stands for a line break. */
static void obey(void) // NOLINT(misc-no-recursion)
{
    for (char line[4096]; fgets(line, sizeof line, stdin); answer()) {
        char *name = strchr(line, ' ');
        long count = strtol(name, &name, 10);
        long microseconds = strtol(name, &name, 10);
        name[strlen(name) - 1] = '\0';
        name++;
        for (char *at = name; (at = strchr(at, '|'));)
            *at = '\n';
        if (strstr(line, "call ") == line)
            call(name, count, microseconds);
        else if (strstr(line, "enter ") == line)
            enter(name);
        else if (strstr(line, "gauge ") == line)
            LAPWING_COUNTER("queue depth", (double)count);
        else if (strstr(line, "rounds ") == line)
            meet(name, count);
        else if (strstr(line, "arrive ") == line)
            arrive(name, count, microseconds);
        else if (strstr(line, "reset ") == line)
            lapwing_reset();
        else if (strstr(line, "untimed ") == line)
            hang_untimed();
        else if (strstr(line, "burn ") == line)
            burn(microseconds);
        else if (strstr(line, "sample ") == line)
            sample(name, count, microseconds);
        else if (strstr(line, "spin ") == line)
            spin();
    }
}

int main(void)
{
    obey();
    return 0;
}
