/* Hosts that fork, exec, become daemons, and leave Lapwing by way of a signal handler. */
#include "host.h"

#include <fcntl.h>
#include <setjmp.h>
#include <sys/syscall.h>
#include <sys/time.h>

static atomic_bool stopping;

static void *live_briefly(void *unused)
{
    call("brief");
    return unused;
}

static void report_round(int64_t round)
{
    lapwing_barrier *barrier = lapwing_barrier_get(NULL, "step", 2);
    lapwing_barrier_arrive(barrier, 0, round);
    lapwing_barrier_arrive(barrier, 1, round);
}

static void *record_everything(void *unused)
{
    for (long round = 0; !stopping; round++) {
        LAPWING_PHASE("busy");
        char name[24];
        snprintf(name, sizeof name, "stat %ld", round % 500);
        lapwing_stat_add_value(lapwing_stat_get(NULL, name), 1);
        report_round(round);
    }
    return unused;
}

static void *read_and_turn_threads_over(void *unused)
{
    while (!stopping) {
        capture();
        join(start_thread(live_briefly));
    }
    return unused;
}

static void fork_beside_threads(void)
{
    lapwing_monitor *monitor = start_fast_monitor();
    pthread_t recorder = start_thread(record_everything);
    pthread_t reader = start_thread(read_and_turn_threads_over);
    for (int i = 0; i < 50; i++) {
        pid_t child = fork_child();
        if (child) {
            await_child(child);
            continue;
        }
        CHECK(lapwing_monitor_start(monitor) == 0);
        call("child");
        lapwing_stat_add_value(lapwing_stat_get(NULL, "child's"), 1);
        report_round(0);
        join(start_thread(live_briefly));
        capture();
        lapwing_monitor_free(monitor);
        exit(0);
    }
    stopping = true;
    join(recorder);
    join(reader);
    lapwing_monitor_free(monitor);
}

static void after_exec(void)
{
    for (int file = STDERR_FILENO + 1; file < 64; file++)
        CHECK(fcntl(file, F_GETFD) != 0); /* Closed, or opened since with FD_CLOEXEC. */
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    CHECK(sigisemptyset(&blocked));
    call("after");
}

static void exec_beside_threads(void)
{
    call("before");
    start_fast_monitor();
    start_thread(record_everything);
    usleep(5000);
    execl("/proc/self/exe", "host", "after_exec", NULL);
    CHECK(false);
}

enum {
    REUSED = 16
};

/* Every number becomes a pipe that holds one byte. */
static void reuse_descriptors(void)
{
    for (int file = 0; file < 64; file++)
        close(file);
    for (int file = 0; file < REUSED; file++) {
        int ends[2];
        CHECK(pipe2(ends, O_NONBLOCK) == 0 && write(ends[1], "x", 1) == 1 && ends[0] == file);
        close(ends[1]);
    }
}

static void check_descriptors(void)
{
    char held[8];
    for (int file = 0; file < REUSED; file++)
        CHECK(read(file, held, sizeof held) == 1);
}

static void work_as_daemon(void)
{
    reuse_descriptors();
    CHECK(chdir("/") == 0);
    lapwing_monitor *monitor = start_fast_monitor();
    for (long number = 0; number < 5000; number++)
        call_numbered(number);
    lapwing_monitor_figures figures = LAPWING_INIT(lapwing_monitor_figures);
    lapwing_monitor_stop(monitor);
    CHECK(lapwing_monitor_read(monitor, &figures) == 0 && figures.peak_rss_bytes > 0);
    check_descriptors();
}

static void become_daemon(void)
{
    lapwing_monitor_free(start_fast_monitor());
    work_as_daemon();
    pid_t child = fork_child();
    if (child)
        await_child(child);
    else
        work_as_daemon();
}

static void *print_on(void *unused)
{
    char line[4096];
    memset(line, 'x', sizeof line);
    while (!stopping)
        CHECK(write(STDOUT_FILENO, line, sizeof line) < 0);
    return unused;
}

static void print_to_closed_stream(void)
{
    close(STDOUT_FILENO);
    pthread_t printer = start_thread(print_on);
    for (long number = 0; number < 50000; number++)
        call_numbered(number);
    stopping = true;
    join(printer);
}

static bool reuses_in_next_read;

/* Stands for another thread that acts just then. */
ssize_t pread(int file, void *to, size_t bytes, off_t at) /* NOLINT(readability-inconsistent-*) */
{
    ssize_t got = syscall(SYS_pread64, file, to, bytes, at);
    if (reuses_in_next_read) {
        reuses_in_next_read = false;
        reuse_descriptors();
    }
    return got;
}

static void reuse_during_a_reading(void)
{
    reuses_in_next_read = true;
    CHECK(lapwing_memory_pss_bytes() == LAPWING_UNKNOWN);
    check_descriptors();
}

static void interrupt_often(void (*handler)(int))
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
}

static atomic_int interruptions;

/* Nearly all of its time is under one of Lapwing's locks. */
static void hold_locks(void)
{
    LAPWING_PHASE("locked");
    lapwing_stat_reset(NULL, "nothing");
}

static void fork_a_worker(int number)
{
    if (++interruptions == 30)
        signal(number, SIG_IGN);
    pid_t child = fork_child();
    if (child == 0) {
        call("worker");
        _exit(0);
    }
    await_child(child);
}

static void fork_in_handler(void)
{
    interrupt_often(fork_a_worker);
    while (interruptions < 30)
        hold_locks();
}

static void exit_now(int number)
{
    exit(number - SIGALRM);
}

static void exit_in_handler(void)
{
    hold_locks();
    interrupt_often(exit_now);
    for (;;)
        hold_locks();
}

static sigjmp_buf landing;

static void jump_away(int number)
{
    (void)number;
    siglongjmp(landing, 1);
}

static void *use_every_lock(void *unused)
{
    LAPWING_PHASE("other thread");
    for (int round = 0; round < 100; round++)
        report_round(round);
    capture();
    return unused;
}

/* The jumps come from under the store lock, and from under a barrier's. */
static void jump_out_of_handler(void)
{
    call("before");
    lapwing_barrier *barrier = lapwing_barrier_get(NULL, "step", 2);
    if (sigsetjmp(landing, 1) == 0)
        interrupt_often(jump_away);
    if (++interruptions < 100)
        for (;;)
            lapwing_timeline_clear();
    if (interruptions < 200)
        for (int64_t round = 0;; round++)
            lapwing_barrier_add_duration(barrier, round & 1, round / 2, 1);
    signal(SIGALRM, SIG_IGN);
    call("after");
    join(start_thread(use_every_lock));
}

SCENARIOS(SCENARIO(become_daemon), SCENARIO(print_to_closed_stream),
          SCENARIO(reuse_during_a_reading), SCENARIO(fork_beside_threads),
          SCENARIO(exec_beside_threads), SCENARIO(after_exec), SCENARIO(fork_in_handler),
          SCENARIO(exit_in_handler), SCENARIO(jump_out_of_handler))
