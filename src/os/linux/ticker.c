#include "os/os.h"

#include "os/each_tick.h"
#include "os/linux/kept.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_SECOND 1000000000

/* From futex(2). Not every C library comes with the kernel's headers. */
enum {
    WAKE_PRIVATE = 129,
    WAIT_UNTIL_PRIVATE = 137,
    ANY_WAKER = -1
};

struct lw_os_ticker {
    pthread_t thread;
    pid_t owner;  /* A forked child has this struct, but not the thread. */
    int stopping; /* A futex: a condition variable would add a system call to each tick. */
    int64_t interval_ns;
    void (*tick)(void *context);
    void *context;
};

/* Returns false once the ticker is stopping. */
static bool wait_until(struct lw_os_ticker *ticker, int64_t monotonic_ns)
{
    struct timespec until = {monotonic_ns / NS_PER_SECOND, monotonic_ns % NS_PER_SECOND};
    while (!__atomic_load_n(&ticker->stopping, __ATOMIC_ACQUIRE))
        if (syscall(SYS_futex, &ticker->stopping, WAIT_UNTIL_PRIVATE, 0, &until, NULL, ANY_WAKER) &&
            errno == ETIMEDOUT)
            return true;
    return false;
}

LW_EACH_TICK static void *run_ticker(void *argument)
{
    struct lw_os_ticker *ticker = argument;
    pthread_setname_np(pthread_self(), "lapwing");
    lw_kept_note_ticker();
    int64_t due = lw_os_monotonic_ns() + ticker->interval_ns;
    while (wait_until(ticker, due)) {
        ticker->tick(ticker->context);
        /* Ticks that were missed are skipped, not made up. */
        due += ((lw_os_monotonic_ns() - due) / ticker->interval_ns + 1) * ticker->interval_ns;
    }
    return NULL;
}

struct lw_os_ticker *lw_os_ticker_start(int64_t interval_ns, void (*tick)(void *context),
                                        void *context)
{
    struct lw_os_ticker *ticker = malloc(sizeof *ticker);
    if (!ticker)
        return NULL;
    *ticker = (struct lw_os_ticker){
        .owner = getpid(), .interval_ns = interval_ns, .tick = tick, .context = context};

    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&ticker->thread, NULL, run_ticker, ticker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error) {
        free(ticker);
        return NULL;
    }
    return ticker;
}

void lw_os_ticker_set_interval(struct lw_os_ticker *ticker, int64_t interval_ns)
{
    ticker->interval_ns = interval_ns;
}

int64_t lw_os_ticker_cpu_ns(const struct lw_os_ticker *ticker)
{
    clockid_t clock;
    struct timespec used = {0};
    if (ticker->owner == getpid() && pthread_getcpuclockid(ticker->thread, &clock) == 0)
        clock_gettime(clock, &used);
    return (int64_t)used.tv_sec * NS_PER_SECOND + used.tv_nsec;
}

void lw_os_ticker_stop(struct lw_os_ticker *ticker)
{
    if (ticker->owner == getpid()) {
        __atomic_store_n(&ticker->stopping, 1, __ATOMIC_RELEASE);
        syscall(SYS_futex, &ticker->stopping, WAKE_PRIVATE, 1);
        pthread_join(ticker->thread, NULL);
    }
    free(ticker);
}
