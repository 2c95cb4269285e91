#include "monitor/levels.h"

#include "monitor/gpu.h"
#include "os/cpu.h"
#include "record/peak.h"
#include "record/store.h"

#include <lapwing/resources.h>

#include <errno.h>
#include <pthread.h>

static int64_t read_pss(void)
{
    lw_store_lock();
    int64_t own = lw_peak_latest().own;
    lw_store_unlock();
    int64_t pss = lw_os_pss_read(0);
    if (pss < 0)
        return LAPWING_UNKNOWN;
    return pss > own ? pss - own : 0;
}

/* PSS costs CPU, so being preempted earns no rest. The driver's calls also wait for its locks. */
static int64_t cost_clock(enum lw_level level)
{
    return level == LW_LEVEL_PSS ? lw_os_thread_cpu_ns() : lw_os_monotonic_ns();
}

int64_t lw_level_read(enum lw_level level, struct lw_backoff *backoff, const char **unknown)
{
    int cancel_state; /* The end of a phase may be a destructor. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    lw_store_lock();
    uint64_t ticket = lw_peak_ticket();
    lw_store_unlock();

    int64_t pid = lw_os_pid();
    int64_t began = lw_os_monotonic_ns();
    int64_t cost_from = cost_clock(level);
    int64_t bytes = level == LW_LEVEL_PSS ? read_pss() : lw_gpu_memory_of(&pid, 1, unknown);
    int64_t cost = cost_clock(level) - cost_from;

    lw_store_lock();
    lw_peak_credit(level, bytes, ticket);
    if (backoff)
        lw_backoff_charge(backoff, began, cost);
    lw_store_unlock();
    pthread_setcancelstate(cancel_state, &cancel_state);
    return bytes;
}

int64_t lapwing_memory_pss_bytes(void)
{
    int saved_errno = errno;
    int64_t bytes = lw_level_read(LW_LEVEL_PSS, NULL, NULL);
    errno = saved_errno;
    return bytes;
}

int64_t lapwing_memory_rss_bytes(void)
{
    lw_store_lock();
    lw_peak_sample();
    int64_t bytes = lw_peak_latest().rss;
    lw_store_unlock();
    return bytes;
}

int64_t lapwing_memory_hwm_bytes(void)
{
    lw_store_lock();
    lw_peak_check();
    int64_t bytes = lw_peak_latest().lifetime;
    lw_store_unlock();
    return bytes;
}
