/* A monitor's life: its options, its thread, and what a fork does to it. */
#include "format/public.h"
#include "monitor/poller.h"
#include "os/each_tick.h"
#include "record/recorder.h"
#include "record/signals.h"
#include "record/store.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    DEFAULT_INTERVAL_NS = 10000000,
    SHORTEST_INTERVAL_NS = 100000
};

#define LONGEST_INTERVAL_NS (INT64_MAX / 4)
#define DEFAULT_PSS_BUDGET 0.02

struct lapwing_monitor {
    lapwing_monitor_options options;
    pthread_mutex_t control; /* Held through a start or a stop. */
    uint32_t generation;     /* Of the process that `control` and `ticker` belong to. */
    struct lw_os_ticker *ticker;
    struct lw_poller *poller;
};

int lapwing_monitor_create(const lapwing_monitor_options *options, lapwing_monitor **monitor)
{
    lapwing_monitor_options asked = {.size = sizeof asked};
    if (monitor)
        *monitor = NULL;
    if (!monitor || (options && !LW_REACHES(options, pss_budget)))
        return LAPWING_ERROR_ARGUMENT;
    if (options)
        lw_sized_copy(&asked, options);
    asked.interval_ns = asked.interval_ns ? asked.interval_ns : DEFAULT_INTERVAL_NS;
    asked.pss_budget = asked.pss_budget != 0 ? asked.pss_budget : DEFAULT_PSS_BUDGET;
    if (asked.interval_ns < SHORTEST_INTERVAL_NS ||
        !(asked.pss_budget > 0 && asked.pss_budget <= 1))
        return LAPWING_ERROR_ARGUMENT;
    if (asked.interval_ns > LONGEST_INTERVAL_NS)
        asked.interval_ns = LONGEST_INTERVAL_NS;

    int saved_errno = errno;
    struct lw_poller *poller = lw_poller_create(&asked);
    *monitor = poller ? malloc(sizeof **monitor) : NULL;
    if (*monitor)
        **monitor = (lapwing_monitor){.options = asked,
                                      .control = PTHREAD_MUTEX_INITIALIZER,
                                      .generation = lw_recorder_generation(),
                                      .poller = poller};
    else
        lw_poller_free(poller);
    errno = saved_errno;
    return *monitor ? 0 : LAPWING_ERROR_MEMORY;
}

struct caller {
    int saved_errno, cancel_state;
};

static void halt(lapwing_monitor *monitor)
{
    if (monitor->ticker)
        lw_os_ticker_stop(monitor->ticker);
    monitor->ticker = NULL;
}

/* A fork may have copied `control` while it was held. */
static struct caller take_control(lapwing_monitor *monitor)
{
    struct caller caller = {.saved_errno = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel_state);
    lw_store_lock();
    if (monitor->generation != lw_recorder_generation()) {
        monitor->generation = lw_recorder_generation();
        pthread_mutex_init(&monitor->control, NULL);
    }
    lw_store_unlock();
    pthread_mutex_lock(&monitor->control);
    if (!lw_poller_is_running(monitor->poller))
        halt(monitor); /* A parent's, whose thread is not here. */
    return caller;
}

static void yield_control(lapwing_monitor *monitor, struct caller caller)
{
    pthread_mutex_unlock(&monitor->control);
    pthread_setcancelstate(caller.cancel_state, &caller.cancel_state);
    errno = caller.saved_errno;
}

LW_EACH_TICK static void tick(void *poller)
{
    lw_signals_never_arrive();
    lw_poller_poll(poller);
}

int lapwing_monitor_start(lapwing_monitor *monitor)
{
    if (!monitor)
        return LAPWING_ERROR_ARGUMENT;
    struct caller caller = take_control(monitor);
    if (!monitor->ticker) {
        lw_poller_begin(monitor->poller);
        monitor->ticker = lw_os_ticker_start(monitor->options.interval_ns, tick, monitor->poller);
        if (!monitor->ticker)
            lw_poller_end(monitor->poller);
    }
    int error = monitor->ticker ? 0 : LAPWING_ERROR_MEMORY;
    yield_control(monitor, caller);
    return error;
}

void lapwing_monitor_stop(lapwing_monitor *monitor)
{
    if (!monitor)
        return;
    struct caller caller = take_control(monitor);
    if (monitor->ticker) {
        halt(monitor);
        lw_poller_end(monitor->poller);
    }
    yield_control(monitor, caller);
}

void lapwing_monitor_free(lapwing_monitor *monitor)
{
    if (!monitor)
        return;
    lapwing_monitor_stop(monitor);
    int saved_errno = errno;
    pthread_mutex_destroy(&monitor->control);
    lw_poller_free(monitor->poller);
    free(monitor);
    errno = saved_errno;
}

int lapwing_monitor_read(const lapwing_monitor *monitor, lapwing_monitor_figures *figures)
{
    if (!monitor || !figures || !LW_REACHES(figures, gpu_count))
        return LAPWING_ERROR_ARGUMENT;
    lapwing_monitor_figures latest = lw_poller_figures(monitor->poller);
    lw_sized_copy(figures, &latest);
    return 0;
}

int lapwing_monitor_read_gpu(const lapwing_monitor *monitor, int position,
                             lapwing_monitor_gpu_figures *gpu)
{
    if (!monitor || !gpu || !LW_REACHES(gpu, energy_joules))
        return LAPWING_ERROR_ARGUMENT;
    lapwing_monitor_gpu_figures latest;
    if (position < 0 || !lw_poller_gpu(monitor->poller, (size_t)position, &latest))
        return LAPWING_ERROR_NOT_FOUND;
    lw_sized_copy(gpu, &latest);
    return 0;
}
