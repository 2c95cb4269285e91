/* Measures the process's CPU and memory over one phase. */
#ifndef LW_MONITOR_METER_H
#define LW_MONITOR_METER_H

#include "record/peak.h"
#include "record/phase_log.h"

/* It must stay where it is from start to stop. */
struct lw_meter {
    struct lw_peak_watch watch;
    struct lw_os_ticker *poller;
    int64_t cpu_from, wall_from;
    struct lw_phase_usage usage;
};

/* Memory is watched from start to stop. CPU counts only from each resume to the next pause. */
void lw_meter_start(struct lw_meter *meter, bool poll_memory);
void lw_meter_resume(struct lw_meter *meter);
void lw_meter_pause(struct lw_meter *meter);
void lw_meter_stop(struct lw_meter *meter);

#endif
