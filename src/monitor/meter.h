/* Measures the process's CPU and memory over one phase. */
#ifndef LW_MONITOR_METER_H
#define LW_MONITOR_METER_H

#include "monitor/backoff.h"
#include "record/peak.h"
#include "record/phase_log.h"

/* What to measure beyond CPU and the RSS. Levels are bits, as LW_LEVEL_BIT gives them. */
struct lw_meter_plan {
    bool poll_rss;
    unsigned levels;        /* Read at the start and the stop. A running monitor adds its own. */
    unsigned polled_levels; /* Also read in between, */
    double budget;          /* each within this share of a core. */
};

/* It must stay where it is from start to stop. */
struct lw_meter {
    struct lw_peak_watch watch;
    struct lw_peak_watch earlier; /* The watches that have ended, together. */
    bool has_earlier, is_away;
    struct lw_meter_plan plan;
    unsigned monitored_levels;
    struct lw_backoff backoffs[LW_LEVELS];
    struct lw_peak_poller poller;
    struct lw_os_ticker *ticker;
    int64_t cpu_from, wall_from;
    uint64_t earlier_pss_estimates;
    struct lw_phase_usage usage;
};

/* Memory is watched from start to stop. CPU counts only from each resume to the next pause. */
void lw_meter_start(struct lw_meter *meter, struct lw_meter_plan plan);
void lw_meter_resume(struct lw_meter *meter);
void lw_meter_pause(struct lw_meter *meter);
void lw_meter_stop(struct lw_meter *meter);

/* Between these, memory adds to no peak, though it shows in the end. Each does nothing if it was
 * the last to be called. With `for_good`, the levels that are polled get a last reading. */
void lw_meter_look_away(struct lw_meter *meter, bool for_good);
void lw_meter_look_back(struct lw_meter *meter);

#endif
