#include "monitor/levels.h"

#include "monitor/gpu.h"
#include "os/cpu.h"
#include "os/pss.h"
#include "record/peak.h"
#include "record/store.h"

#include <lapwing/resources.h>

#include <errno.h>
#include <pthread.h>

static uint64_t pss_estimates;

void lw_level_note_pss_estimate(void)
{
    lw_store_lock();
    LW_STORE(pss_estimates, pss_estimates + 1);
    if (lw_header)
        LW_STORE(lw_header->pss_estimates, pss_estimates);
    lw_store_unlock();
}

uint64_t lw_level_pss_estimates(void)
{
    return LW_LOAD(pss_estimates);
}

static int64_t read_pss(bool exactly)
{
    lw_store_lock();
    int64_t own = lw_peak_latest().own;
    lw_store_unlock();
    bool is_estimate = false;
    int64_t pss = exactly ? lw_os_pss_read(0) : lw_os_pss_watch_own(&is_estimate);
    if (pss < 0)
        return LAPWING_UNKNOWN;
    if (is_estimate)
        lw_level_note_pss_estimate();
    return pss > own ? pss - own : 0;
}

/* PSS costs CPU, so being preempted earns no rest. The driver's calls also wait for its locks. */
static int64_t cost_clock(enum lw_level level)
{
    return level == LW_LEVEL_PSS ? lw_os_thread_cpu_ns() : lw_os_monotonic_ns();
}

static int64_t read_level(enum lw_level level, bool exactly, struct lw_backoff *backoff,
                          const char **unknown)
{
    int cancel_state; /* The end of a phase may be a destructor. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    lw_store_lock();
    uint64_t ticket = lw_peak_ticket();
    lw_store_unlock();

    int64_t pid = lw_os_pid();
    int64_t began = lw_os_monotonic_ns();
    int64_t cost_from = cost_clock(level);
    int64_t bytes = level == LW_LEVEL_PSS ? read_pss(exactly) : lw_gpu_memory_of(&pid, 1, unknown);
    int64_t cost = cost_clock(level) - cost_from;

    lw_store_lock();
    lw_peak_credit(level, bytes, ticket);
    if (backoff)
        lw_backoff_charge(backoff, began, cost);
    lw_store_unlock();
    pthread_setcancelstate(cancel_state, &cancel_state);
    return bytes;
}

int64_t lw_level_read(enum lw_level level, struct lw_backoff *backoff, const char **unknown)
{
    return read_level(level, false, backoff, unknown);
}

/* A bare number cannot be marked as an estimate, and the program has chosen the moment. */
int64_t lapwing_memory_pss_bytes(void)
{
    int saved_errno = errno;
    int64_t bytes = read_level(LW_LEVEL_PSS, true, NULL, NULL);
    errno = saved_errno;
    return bytes;
}

int64_t lapwing_memory_rss_bytes(void)
{
    lw_store_lock();
    lw_peak_poll();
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
