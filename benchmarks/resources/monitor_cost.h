/* What a monitor at 100 Hz costs, in turns with a bare sampler. */
#ifndef BENCH_MONITOR_COST_H
#define BENCH_MONITOR_COST_H

struct monitor_cost {
    double ratio;                 /* To the bare sampler. */
    double monitor, bare, waking; /* As percentages of one core. */
};

struct monitor_cost measure_monitor(void);

#endif
