/* A server whose worker thread and stats serve its load, its warm-up and its requests alike. Its
 * arguments are settings such as warm=2. Times are milliseconds of a clock that only it moves. */
#include <lapwing/lapwing.h>

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static char **settings;
static atomic_long now_ns = 1000000000;
static long ns_in_ms;
static sem_t asked, done;
static long task_ms; /* 0 ends the worker. */

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC)
        return (int)syscall(SYS_clock_gettime, clock, time);
    long now = now_ns;
    *time = (struct timespec){now / 1000000000, now % 1000000000};
    return 0;
}

static long setting(const char *name, long usual)
{
    for (char **word = settings; *word; word++)
        if (strncmp(*word, name, strlen(name)) == 0 && (*word)[strlen(name)] == '=')
            usual = strtol(*word + strlen(name) + 1, NULL, 10);
    return usual;
}

/* It answers from inside a task, which ends only when the next is asked for. */
static void *work_late(void *unused)
{
    LAPWING_SCOPE("worker");
    sem_post(&done);
    for (sem_wait(&asked); task_ms;) {
        LAPWING_SCOPE("task");
        now_ns += task_ms * ns_in_ms;
        sem_post(&done);
        sem_wait(&asked);
    }
    return unused;
}

static void *work(void *unused)
{
    LAPWING_SCOPE("worker");
    while (sem_post(&done) == 0 && sem_wait(&asked) == 0 && task_ms) {
        LAPWING_SCOPE("task");
        now_ns += task_ms * ns_in_ms;
    }
    return unused;
}

static pthread_t start_worker(void)
{
    pthread_t worker;
    pthread_create(&worker, NULL, setting("late", 0) ? work_late : work, NULL);
    sem_wait(&done);
    return worker;
}

static void stop_worker(pthread_t worker)
{
    task_ms = 0;
    sem_post(&asked);
    pthread_join(worker, NULL);
}

/* The worker is idle for half of each request. */
static void serve(long requests, long ms)
{
    for (task_ms = ms; requests > 0; requests--) {
        now_ns += ms * ns_in_ms;
        sem_post(&asked);
        sem_wait(&done);
        lapwing_stat_add_duration(lapwing_stat_get("llm", "ttft"), ms * ns_in_ms);
        lapwing_stat_add_value(lapwing_stat_get("llm", "rate"), 1000.0 / (double)ms);
    }
}

static int warm_up(void *context, uint64_t iteration)
{
    (void)context;
    (void)iteration;
    serve(setting("warm-requests", 5), setting("warm", 10));
    return 0;
}

static void warm_up_in_blocks(pthread_t *worker)
{
    for (int run = 0; run < 2; run++) {
        LAPWING_PHASE("warmup");
        warm_up(NULL, 0);
        if (setting("restart", 0)) {
            stop_worker(*worker);
            *worker = start_worker();
        }
    }
}

int main(int argc, char **argv)
{
    settings = argv + (argc > 0);
    ns_in_ms = setting("ns-in-ms", 1000000);
    sem_init(&asked, 0, 0);
    sem_init(&done, 0, 0);
    pthread_t worker = start_worker();
    serve(setting("early-requests", 0), setting("early", 10));
    if (setting("harness", 0))
        lapwing_phase_run("warmup", warm_up, NULL,
                          &(lapwing_phase_options){sizeof(lapwing_phase_options), .runs = 2}, NULL);
    else
        warm_up_in_blocks(&worker);
    if (setting("reset", 0))
        lapwing_stat_reset("llm", NULL);
    {
        LAPWING_PHASE("execute");
        serve(90, setting("later", 10)); /* Under 100, so that the longest is the p99. */
    }
    stop_worker(worker);
    return 0;
}
