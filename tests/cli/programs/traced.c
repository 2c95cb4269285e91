/* Workloads for the tests of traces. With LAPWING_CYCLE_COUNTER=0 their clock moves only when they
 * say so, and starts at the recording's 0. */
#include <lapwing/lapwing.h>

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SECOND 1000000000LL
#define BOOTED (1000 * SECOND)

static _Atomic int64_t now;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!getenv("LAPWING_CYCLE_COUNTER"))
        return (int)syscall(SYS_clock_gettime, clock, time);
    int64_t ns = BOOTED + now;
    *time = (struct timespec){ns / SECOND, ns % SECOND};
    return 0;
}

static void *work(void *span)
{
    prctl(PR_SET_NAME, "worker");
    LAPWING_BEGIN("abandoned");
    now += 100;
    lapwing_span_end(span);
    printf("%d %d\n", getpid(), gettid());
    return NULL;
}

static void everything(void)
{
    LAPWING_SCOPE("outer");
    lapwing_stat *requests = lapwing_stat_get("net", "request");
    now = 1000;
    lapwing_span first = lapwing_span_begin(requests);
    for (uint64_t lap = 99; lap <= 100; lap++) {
        LAPWING_LAP("cycle", lap);
        now += 500;
        LAPWING_COUNTER("depth", (double)lap / 8);
        LAPWING_INSTANT("mark");
        now += 500;
    }
    lapwing_span second = lapwing_span_begin(requests);
    now += 1000;
    pthread_t thread;
    pthread_create(&thread, NULL, work, &first);
    pthread_join(thread, NULL);
    LAPWING_BEGIN("long");
    now += 10 * SECOND;
    LAPWING_END();
    lapwing_span_end(&second);
}

static uint64_t random_below(uint64_t bound)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (state >> 33) % bound;
}

static void maybe_spend(void)
{
    static const uint64_t limits[] = {1, 1, 1, 3, 3000, 1, 3000000, 1, 3, 300 * SECOND};
    now += (int64_t)random_below(limits[random_below(sizeof limits / sizeof *limits)]);
}

/* Prints each slice as it ends. */
static void grow(int depth)
{
    int64_t start = now;
    LAPWING_BEGIN("first");
    for (int part = 0; part < 2; part++) {
        maybe_spend();
        for (uint64_t children = depth < 5 ? random_below(3) : 0; children; children--) {
            grow(depth + 1);
            maybe_spend();
        }
        printf("%s %" PRId64 " %" PRId64 " %d\n", part ? "second" : "first", start, now - start,
               depth);
        start = now;
        if (!part)
            LAPWING_NEXT("second");
    }
    LAPWING_END();
}

static void descend(int levels)
{
    LAPWING_SCOPE("level");
    now++;
    if (levels > 1)
        descend(levels - 1);
    now++;
}

static void name_everything(const char *name)
{
    prctl(PR_SET_NAME, name);
    LAPWING_SCOPE_DYNAMIC(name);
    lapwing_span span = lapwing_span_begin(lapwing_stat_get(name, name));
    now += 1500;
    lapwing_span_end(&span);
}

static void fork_once(void)
{
    LAPWING_SCOPE("around");
    LAPWING_BEGIN("before");
    now += 1000;
    LAPWING_END();
    pid_t child = fork();
    LAPWING_SCOPE_DYNAMIC(child ? "parent" : "child");
    now += 500;
    if (child)
        printf("%d %d\n", getpid(), waitpid(child, NULL, 0));
}

static void spin(void)
{
    LAPWING_SCOPE("forever");
    for (long pass = 0;; pass++) {
        LAPWING_SCOPE("pass");
        LAPWING_BEGIN("left");
        LAPWING_NEXT("right");
        LAPWING_END();
        if (pass == 100000) {
            puts("wrapped");
            fflush(stdout);
        }
    }
}

static void die(void)
{
    LAPWING_SCOPE("outer");
    now = 1000;
    LAPWING_LAP("cycle", 70);
    LAPWING_BEGIN("done");
    now = 2000;
    LAPWING_END();
    now = 3000;
    LAPWING_INSTANT("last words");
    now = 4000;
    raise(SIGKILL);
}

/* A million short calls around one stall. */
static void crowd(void)
{
    for (int i = 0; i < 1000000; i++) {
        LAPWING_SCOPE_DYNAMIC(i == 600000 ? "stall" : "tick");
        now += i == 600000 ? 1000000 : 100;
    }
}

static void take_turns(void)
{
    for (int turn = 0; turn < 6; turn++) {
        LAPWING_PHASE(turn % 2 ? "decode" : "prefill");
        now += SECOND;
    }
    LAPWING_PHASE("unload");
    now += SECOND;
    LAPWING_INSTANT("last words");
    raise(SIGKILL);
}

static void save(const char *path, const char *format)
{
    int error = lapwing_timeline_save(path, *format == 'c' ? LAPWING_FORMAT_CHROME
                                                           : LAPWING_FORMAT_PERFETTO);
    printf("%s %s\n", localeconv()->decimal_point, error ? strerror(errno) : "saved");
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    const char *what = argv[1];
    if (strcmp(what, "everything") == 0 || strcmp(what, "save") == 0)
        everything();
    if (strcmp(what, "save") == 0)
        save(argv[2], argv[3]);
    for (int tree = 0; strcmp(what, "trees") == 0 && tree < 100; tree++)
        grow(0);
    for (int i = 2; strcmp(what, "names") == 0 && i < argc; i++)
        name_everything(argv[i]);
    if (strcmp(what, "deep") == 0)
        descend(300);
    if (strcmp(what, "fork") == 0)
        fork_once();
    if (strcmp(what, "spin") == 0)
        spin();
    if (strcmp(what, "crowd") == 0)
        crowd();
    if (strcmp(what, "turns") == 0)
        take_turns();
    if (strcmp(what, "die") == 0)
        die();
}
