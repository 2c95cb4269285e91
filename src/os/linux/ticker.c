#include "os/os.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_SECOND 1000000000

struct lw_os_ticker {
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    pid_t owner; /* A forked child has this struct, but not the thread. */
    bool stopping;
    int64_t interval_ns;
    void (*tick)(void *context);
    void *context;
};

/* Returns false once the ticker is stopping. */
static bool wait_until(struct lw_os_ticker *ticker, int64_t monotonic_ns)
{
    struct timespec until = {monotonic_ns / NS_PER_SECOND, monotonic_ns % NS_PER_SECOND};
    pthread_mutex_lock(&ticker->mutex);
    while (!ticker->stopping &&
           pthread_cond_timedwait(&ticker->wake, &ticker->mutex, &until) == 0) {
    }
    bool running = !ticker->stopping;
    pthread_mutex_unlock(&ticker->mutex);
    return running;
}

static void *run_ticker(void *argument)
{
    struct lw_os_ticker *ticker = argument;
    pthread_setname_np(pthread_self(), "lapwing");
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
    *ticker = (struct lw_os_ticker){.mutex = PTHREAD_MUTEX_INITIALIZER,
                                    .owner = getpid(),
                                    .interval_ns = interval_ns,
                                    .tick = tick,
                                    .context = context};
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&ticker->wake, &attributes);
    pthread_condattr_destroy(&attributes);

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
        pthread_mutex_lock(&ticker->mutex);
        ticker->stopping = true;
        pthread_cond_signal(&ticker->wake);
        pthread_mutex_unlock(&ticker->mutex);
        pthread_join(ticker->thread, NULL);
        pthread_cond_destroy(&ticker->wake);
    }
    free(ticker);
}
