/* Usage: races NAME [LIBRARY]
 * Each makes likely what a sampled program would meet only once in a long while. */
#include "truth.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>

enum {
    PART_BYTES = 32 << 10
};

static volatile sig_atomic_t received;
static bool is_done;
static int ends[2];

static bool goes_on(int64_t cpu_ms)
{
    return clock_ns(CLOCK_PROCESS_CPUTIME_ID) < cpu_ms * 1000000;
}

/* A restart would make it run the instruction again. */
static void check_not_restarted(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    const greg_t *saved = ((const ucontext_t *)context)->uc_mcontext.gregs;
    CHECK(saved[REG_RCX] != saved[REG_RIP] + 2);
}

/* A read that a signal interrupts must fail, though a sample falls due in it. */
static void interrupt_reads(void)
{
    const struct sigaction action = {.sa_sigaction = check_not_restarted, .sa_flags = SA_SIGINFO};
    const struct timeval period = {.tv_usec = 50};
    CHECK(pipe(ends) == 0 && sigaction(SIGALRM, &action, NULL) == 0);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL) == 0);
    for (char byte; goes_on(150);)
        CHECK(read(ends[0], &byte, 1) == -1 && errno == EINTR);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL) == 0);
}

static void count_signal(int number)
{
    received += number == SIGURG;
}

/* These reach the kernel without a call of sigaction that the agent could see. */
static void use_old_names(void)
{
    const char *names[] = {"bsd_signal", "ssignal", "sysv_signal", "sigset"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        union {
            void *address;
            sighandler_t (*call)(int, sighandler_t);
        } set = {dlsym(RTLD_DEFAULT, names[i])};
        received = 0;
        CHECK(set.call(SIGURG, count_signal) == SIG_DFL);
        SPIN(25 * MS);
        CHECK(received == 0 && raise(SIGURG) == 0 && received == 1);
        CHECK(set.call(SIGURG, SIG_DFL) != SIG_ERR);
    }
}

static void *wait_for_byte(void *unused)
{
    struct epoll_event event = {.events = EPOLLIN};
    int set = epoll_create1(0);
    CHECK(epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event) == 0);
    CHECK(epoll_wait(set, &event, 1, -1) == 1);
    return unused;
}

/* The kernel drops an ignored signal unless its thread blocks it. It then wakes another. */
static void ignore_signals(void)
{
    CHECK(pipe(ends) == 0);
    pid_t parent = getpid(), child = fork();
    while (child == 0 && kill(parent, SIGCHLD) == 0 && kill(parent, SIGWINCH) == 0)
        usleep(20);
    if (child == 0)
        _exit(0);
    /* Making a thread blocks every signal for a moment. */
    int status;
    pthread_t waiter;
    CHECK(kill(child, SIGSTOP) == 0 && waitpid(child, &status, WUNTRACED) == child);
    CHECK(pthread_create(&waiter, NULL, wait_for_byte, NULL) == 0 && kill(child, SIGCONT) == 0);
    while (goes_on(300))
        for (volatile int i = 0; i < 100000; i++) {
        }
    CHECK(write(ends[1], "", 1) == 1 && pthread_join(waiter, NULL) == 0);
    CHECK(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child);
}

static void *come_and_go(void *part)
{
    while (!__atomic_load_n(&is_done, __ATOMIC_RELAXED))
        CHECK(mprotect(part, PART_BYTES, PROT_NONE) == 0 &&
              mprotect(part, PART_BYTES, PROT_READ) == 0);
    return NULL;
}

static void run_coroutine(void)
{
    while (goes_on(300))
        for (volatile int i = 0; i < 100000; i++) {
        }
}

/* Nothing says where a coroutine's stack ends, and what lies beyond may go at any moment. */
static void unmap_neighbour(void)
{
    char *stack =
        mmap(NULL, 2 * PART_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_t other;
    ucontext_t scheduler, coroutine;
    CHECK(stack != MAP_FAILED && getcontext(&coroutine) == 0);
    CHECK(pthread_create(&other, NULL, come_and_go, stack + PART_BYTES) == 0);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = PART_BYTES};
    coroutine.uc_link = &scheduler;
    makecontext(&coroutine, run_coroutine, 0);
    CHECK(swapcontext(&scheduler, &coroutine) == 0);
    __atomic_store_n(&is_done, true, __ATOMIC_RELAXED);
    CHECK(pthread_join(other, NULL) == 0);
}

int main(int argc, char **argv)
{
    CHECK(argc >= 2);
    if (strcmp(argv[1], "interrupt") == 0)
        interrupt_reads();
    else if (strcmp(argv[1], "ignore") == 0)
        ignore_signals();
    else if (strcmp(argv[1], "unmap") == 0)
        unmap_neighbour();
    else if (strcmp(argv[1], "old_names") == 0)
        use_old_names();
    else
        CHECK(dlopen(argv[2], RTLD_NOW));
    puts("done");
}
