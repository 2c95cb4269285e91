#include "os/each_tick.h"
#include "os/linux/kept.h"
#include "os/linux/procfs.h"
#include "os/os.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

#define NS_PER_SECOND 1000000000

static int64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

LW_EACH_TICK int64_t lw_os_monotonic_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t lw_os_wall_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}

void lw_os_sleep_until(int64_t monotonic_ns)
{
    struct timespec until = {monotonic_ns / NS_PER_SECOND, monotonic_ns % NS_PER_SECOND};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR) {
    }
}

/* The kernel's encoding: the inverted id, then "per thread" (4) and "scheduler time" (2). */
static clockid_t thread_clock(int64_t id)
{
    return (clockid_t)(~(uint64_t)id << 3 | 6);
}

/* The process's clock sums what the scheduler last noted for each thread, which for one running
 * elsewhere is up to a tick old. Reading that thread's own clock brings the note up to date. */
LW_EACH_TICK static int64_t settle_thread(int64_t id)
{
    struct timespec used;
    if (clock_gettime(thread_clock(id), &used) != 0)
        return -1;
    return (int64_t)used.tv_sec * NS_PER_SECOND + used.tv_nsec;
}

static bool settle_listed(int64_t id, void *unused)
{
    (void)unused;
    settle_thread(id);
    return true;
}

int64_t lw_os_process_cpu_ns(void)
{
    /* Opening a file would be a cancellation point, which a phase's destructor must not be. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    lw_procfs_numbers("/proc/self/task", settle_listed, NULL);
    pthread_setcancelstate(cancel_state, &cancel_state);
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

LW_EACH_TICK int64_t lw_os_least_cpu_interval_ns(void)
{
    return 0;
}

LW_EACH_TICK int64_t lw_os_process_cpu_poll_ns(void)
{
    lw_kept_threads(settle_thread);
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}
