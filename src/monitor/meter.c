#include "monitor/meter.h"

#include "base/integer.h"
#include "format/level_span.h"
#include "format/rss_span.h"
#include "monitor/levels.h"
#include "os/os.h"
#include "record/store.h"

enum {
    POLL_INTERVAL_NS = 1000000
};

/* Phases that read a level only because a monitor does share one budget, and may run this far
 * ahead of it. So a few long phases get their figures, and a stream of short ones stays cheap. */
#define MONITORED_ADVANCE_NS 50000000000LL
static struct lw_backoff monitored = {.budget = 0.02};

static void poll_once(void *context)
{
    struct lw_meter *meter = context;
    if (meter->plan.poll_rss) {
        lw_store_lock();
        lw_peak_check();
        lw_store_unlock();
    }
    for (enum lw_level level = 0; level < LW_LEVELS; level++)
        if (meter->plan.polled_levels & LW_LEVEL_BIT(level) &&
            lw_backoff_is_due(&meter->backoffs[level], lw_os_monotonic_ns()))
            lw_level_read(level, &meter->backoffs[level], NULL);
}

static void start_polling(struct lw_meter *meter)
{
    for (enum lw_level level = 0; level < LW_LEVELS; level++)
        meter->backoffs[level].budget = meter->plan.budget;
    meter->ticker = lw_os_ticker_start(POLL_INTERVAL_NS, poll_once, meter);
    if (!meter->ticker)
        return;
    meter->poller = (struct lw_peak_poller){.of_rss = meter->plan.poll_rss,
                                            .levels = meter->plan.polled_levels};
    lw_store_lock();
    lw_peak_poller_begin(&meter->poller);
    lw_store_unlock();
}

static void choose_monitored_levels(struct lw_meter *meter)
{
    lw_store_lock();
    unsigned levels = lw_peak_monitored_levels() & ~meter->plan.levels;
    if (levels && lw_backoff_is_due(&monitored, lw_os_monotonic_ns() + MONITORED_ADVANCE_NS))
        meter->monitored_levels = levels;
    lw_store_unlock();
    meter->usage.wanted_levels = meter->plan.levels | levels;
}

static int64_t read_if_chosen(struct lw_meter *meter, enum lw_level level)
{
    bool is_monitored = meter->monitored_levels & LW_LEVEL_BIT(level);
    if (!is_monitored && !(meter->plan.levels & LW_LEVEL_BIT(level)))
        return -1;
    return lw_level_read(level, is_monitored ? &monitored : NULL, &meter->usage.gpu_unknown);
}

/* The GPU comes first, since loading its driver adds to the process's memory. */
void lw_meter_start(struct lw_meter *meter, struct lw_meter_plan plan)
{
    *meter = (struct lw_meter){.plan = plan, .earlier_pss_estimates = lw_level_pss_estimates()};
    choose_monitored_levels(meter);
    meter->usage.levels[LW_LEVEL_GPU].start = read_if_chosen(meter, LW_LEVEL_GPU);
    meter->usage.levels[LW_LEVEL_PSS].start = read_if_chosen(meter, LW_LEVEL_PSS);
    if (plan.poll_rss || plan.polled_levels)
        start_polling(meter);
    lw_store_lock();
    lw_peak_watch_begin(&meter->watch);
    lw_store_unlock();
}

static int64_t program_cpu_ns(const struct lw_meter *meter)
{
    int64_t polling = meter->ticker ? lw_os_ticker_cpu_ns(meter->ticker) : 0;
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

/* With the store's lock. */
static void end_watch(struct lw_meter *meter)
{
    struct lw_peak_watch *all = &meter->earlier, *last = &meter->watch;
    lw_peak_watch_end(last);
    if (!meter->has_earlier)
        *all = *last;
    meter->has_earlier = true;
    lw_rss_span_extend(&all->rss, &last->rss);
    lw_levels_extend(all->levels, last->levels, false);
    all->rss_polled |= last->rss_polled;
    all->polled_levels |= last->polled_levels;
}

static void take_last_readings(struct lw_meter *meter)
{
    lw_store_lock();
    unsigned polled = meter->watch.polled_levels;
    lw_store_unlock();
    for (enum lw_level level = 0; level < LW_LEVELS; level++)
        if (polled & LW_LEVEL_BIT(level))
            read_if_chosen(meter, level);
}

void lw_meter_look_away(struct lw_meter *meter, bool for_good)
{
    if (meter->is_away)
        return;
    if (for_good)
        take_last_readings(meter);
    lw_store_lock();
    end_watch(meter);
    lw_store_unlock();
    meter->is_away = true;
}

void lw_meter_look_back(struct lw_meter *meter)
{
    if (!meter->is_away)
        return;
    lw_store_lock();
    lw_peak_watch_begin(&meter->watch);
    lw_store_unlock();
    meter->is_away = false;
}

/* With the store's lock. */
static void read_ends_alone(struct lw_peak_watch *all)
{
    lw_peak_check();
    struct lw_peak_reading now = lw_peak_latest();
    all->rss.end = now.rss;
    all->levels[LW_LEVEL_HWM].end = all->levels[LW_LEVEL_HWM].peak = now.lifetime;
}

/* Its two ends alone say nothing of a peak between them. */
static void end_level(struct lw_meter *meter, enum lw_level level)
{
    struct lw_level_span *span = &meter->usage.levels[level];
    span->end = read_if_chosen(meter, level);
    span->peak = -1;
    if (meter->earlier.polled_levels & LW_LEVEL_BIT(level))
        span->peak = lw_larger(lw_larger(meter->earlier.levels[level].peak, span->start),
                               meter->is_away ? -1 : span->end);
}

void lw_meter_stop(struct lw_meter *meter)
{
    lw_store_lock();
    if (meter->is_away)
        read_ends_alone(&meter->earlier);
    else
        end_watch(meter);
    lw_peak_poller_end(&meter->poller);
    lw_store_unlock();
    if (meter->ticker)
        lw_os_ticker_stop(meter->ticker);
    meter->ticker = NULL;
    meter->usage.rss = meter->earlier.rss;
    meter->usage.polled = meter->earlier.rss_polled;
    meter->usage.levels[LW_LEVEL_HWM] = meter->earlier.levels[LW_LEVEL_HWM];
    end_level(meter, LW_LEVEL_PSS);
    meter->usage.pss_estimated = meter->usage.wanted_levels & LW_LEVEL_BIT(LW_LEVEL_PSS) &&
                                 lw_level_pss_estimates() != meter->earlier_pss_estimates;
    end_level(meter, LW_LEVEL_GPU);
}
