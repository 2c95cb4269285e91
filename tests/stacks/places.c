/* Usage: places kernel|family|idle|tick|killed|queued|brief
 * Spends time where a sampler may well miss it. */
#include "truth.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum {
    BLOCK_BYTES = 1 << 20,
    PAGE_BYTES = 4096,
    IDLE_THREADS = 200,
    BRIEF_THREADS = 500,
    SHORT_CHILDREN = 6
};

#define UNTIL(ns)                                                      \
    for (int64_t until_end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + (ns); \
         clock_ns(CLOCK_THREAD_CPUTIME_ID) < until_end;)

#define SPINNER(name)                  \
    APART static void name(int64_t ms) \
    {                                  \
        SPIN(ms *MS);                  \
    }

SPINNER(in_main)
SPINNER(in_thread)
SPINNER(in_masked_thread)
SPINNER(in_fork)
SPINNER(before_exec)
SPINNER(after_exec)
SPINNER(in_short_child)
SPINNER(before_kill)
SPINNER(in_brief_thread)

APART static void in_system_calls(int64_t ms)
{
    static char block[BLOCK_BYTES];
    int zeros = open("/dev/zero", O_RDONLY);
    UNTIL(ms * MS)
    CHECK(read(zeros, block, sizeof block) == sizeof block);
}

APART static void in_page_faults(int64_t ms)
{
    char *block =
        mmap(NULL, BLOCK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    UNTIL(ms * MS)
    {
        for (size_t at = 0; at < BLOCK_BYTES; at += PAGE_BYTES)
            block[at] = 1;
        CHECK(madvise(block, BLOCK_BYTES, MADV_DONTNEED) == 0);
    }
}

static void kernel(void)
{
    MEASURE(in_system_calls, 400);
    MEASURE(in_main, 700);
    MEASURE(in_page_faults, 500);
}

static void *run_thread(void *unused)
{
    MEASURE(in_thread, 300);
    return unused;
}

static void *run_masked_thread(void *unused)
{
    MEASURE(in_masked_thread, 200);
    return unused;
}

static void family(char *program)
{
    if (fork() == 0) {
        MEASURE(in_fork, 300);
        _exit(0);
    }
    if (fork() == 0) {
        MEASURE(before_exec, 150);
        CHECK(execl(program, program, "after_exec", NULL) == 0);
    }
    pthread_t threads[2];
    sigset_t all, before;
    sigfillset(&all);
    CHECK(pthread_create(&threads[0], NULL, run_thread, NULL) == 0);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    CHECK(pthread_create(&threads[1], NULL, run_masked_thread, NULL) == 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    for (int i = 0; i < SHORT_CHILDREN; i++) {
        pid_t child;
        char *words[] = {program, "short_child", NULL};
        CHECK(posix_spawn(&child, program, NULL, NULL, words, environ) == 0);
        CHECK(waitpid(child, NULL, 0) == child);
    }
    MEASURE(in_main, 200);
    CHECK(pthread_join(threads[0], NULL) == 0 && pthread_join(threads[1], NULL) == 0);
    while (wait(NULL) > 0) {
    }
}

static void *run_brief_thread(void *unused)
{
    MEASURE(in_brief_thread, 1);
    return unused;
}

static void brief(void)
{
    for (int i = 0; i < BRIEF_THREADS; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, run_brief_thread, NULL) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
    }
}

APART static void *wait_for_work(void *barrier)
{
    pthread_barrier_wait(barrier);
    return NULL;
}

APART static void wait_sleep(int64_t ms)
{
    sleep_ns(ms * MS);
}

static void idle(void)
{
    pthread_t threads[IDLE_THREADS];
    pthread_barrier_t end;
    pthread_barrier_init(&end, NULL, IDLE_THREADS + 1);
    for (size_t i = 0; i < IDLE_THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, wait_for_work, &end) == 0);
    MEASURE(in_main, 600);
    MEASURE(wait_sleep, 400);
    pthread_barrier_wait(&end);
    for (size_t i = 0; i < IDLE_THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

/* It waits for a CPU, and then becomes a program that sleeps. */
static void queued(char *program)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    pid_t child = fork();
    in_main(200);
    if (child == 0)
        _exit(0);
    CHECK(waitpid(child, NULL, 0) == child && execl(program, program, "sleep", NULL) == 0);
}

APART static void around_tick(int64_t ns)
{
    spin_past_tick(ns);
    __asm__ volatile("");
}

APART static void between_ticks(int64_t ns)
{
    for (int64_t end = clock_ns(CLOCK_MONOTONIC) + ns; clock_ns(CLOCK_MONOTONIC) < end;)
        continue;
}

static void tick(void)
{
    struct timespec period;
    long long around_ns = 0, between_ns = 0;
    CHECK(clock_getres(CLOCK_MONOTONIC_COARSE, &period) == 0);
    while (around_ns + between_ns < 2500 * MS) {
        int64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        around_tick(period.tv_nsec / 4);
        int64_t middle = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        between_ticks(period.tv_nsec / 2);
        around_ns += middle - start;
        between_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - middle;
    }
    printf("around_tick %lld 0\nbetween_ticks %lld 0\n", around_ns, between_ns);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    if (strcmp(argv[1], "kernel") == 0) {
        kernel();
    } else if (strcmp(argv[1], "family") == 0) {
        family(argv[0]);
    } else if (strcmp(argv[1], "after_exec") == 0) {
        MEASURE(after_exec, 250);
    } else if (strcmp(argv[1], "short_child") == 0) {
        MEASURE(in_short_child, 40);
    } else if (strcmp(argv[1], "idle") == 0) {
        idle();
    } else if (strcmp(argv[1], "brief") == 0) {
        brief();
    } else if (strcmp(argv[1], "queued") == 0) {
        queued(argv[0]);
    } else if (strcmp(argv[1], "sleep") == 0) {
        MEASURE(wait_sleep, 600);
    } else if (strcmp(argv[1], "tick") == 0) {
        tick();
    } else if (strcmp(argv[1], "killed") == 0) {
        MEASURE(in_main, 300);
        MEASURE(before_kill, 300);
        raise(SIGKILL);
    }
}
