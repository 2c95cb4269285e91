#include "monitor/meter.h"

#include "os/os.h"
#include "record/store.h"

enum {
    POLL_INTERVAL_NS = 1000000
};

static void poll_memory_once(void *unused)
{
    (void)unused;
    lw_store_lock();
    lw_peak_check();
    lw_store_unlock();
}

void lw_meter_start(struct lw_meter *meter, bool poll_memory)
{
    *meter = (struct lw_meter){0};
    if (poll_memory)
        meter->poller = lw_os_ticker_start(POLL_INTERVAL_NS, poll_memory_once, NULL);
    meter->usage.polled = meter->poller != NULL;
    lw_store_lock();
    lw_peak_watch_begin(&meter->watch);
    lw_store_unlock();
}

static int64_t program_cpu_ns(const struct lw_meter *meter)
{
    int64_t polling = meter->poller ? lw_os_ticker_cpu_ns(meter->poller) : 0;
    return lw_os_process_cpu_ns() - polling;
}

/* Both ends read the clocks in the same order, so the two intervals are equally long. */
void lw_meter_resume(struct lw_meter *meter)
{
    meter->cpu_from = program_cpu_ns(meter);
    meter->wall_from = lw_os_monotonic_ns();
}

void lw_meter_pause(struct lw_meter *meter)
{
    int64_t used = program_cpu_ns(meter) - meter->cpu_from;
    meter->usage.cpu_wall_ns += lw_os_monotonic_ns() - meter->wall_from;
    meter->usage.cpu_ns += used > 0 ? used : 0;
}

void lw_meter_stop(struct lw_meter *meter)
{
    lw_store_lock();
    lw_peak_watch_end(&meter->watch);
    lw_store_unlock();
    meter->usage.rss = meter->watch.rss;
    if (meter->poller)
        lw_os_ticker_stop(meter->poller);
    meter->poller = NULL;
}
