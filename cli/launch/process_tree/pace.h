/* When to scan a process tree and when to read its PSS, so that each keeps to a budget. */
#ifndef LW_CLI_LAUNCH_PROCESS_TREE_PACE_H
#define LW_CLI_LAUNCH_PROCESS_TREE_PACE_H

#include "format/layout.h"

#include <stdbool.h>
#include <stdint.h>

/* The wait after a scan that took `cost_ns`. It is shorter than the interval while the command is
 * young, and longer for a tree that is costly to scan. */
int64_t cli_pace_scan_gap(int64_t interval_ns, int64_t elapsed_ns, int64_t cost_ns);

/* Zeroed at first. */
struct cli_pss_pace {
    int64_t spent_ns;
    int64_t last_cost_ns, last_rss;
    int64_t unseen, scans; /* Bytes made resident since the last pass, and over how many scans. */
};

/* Call it after each scan, with the tree's RSS and its growth since the scan before. */
bool cli_pace_wants_pss(struct cli_pss_pace *pace, int64_t elapsed_ns, int64_t rss, int64_t grown);

void cli_pace_took_pss(struct cli_pss_pace *pace, int64_t rss, int64_t cost_ns);

/* The tree had used `used_ns` of CPU at some moment in the `blur_ns` after `at_ns`. */
struct cli_cpu_reading {
    int64_t at_ns, blur_ns, used_ns;
};

/* Another process's CPU time is up to a tick old, and its ended children's is cut to 10 ms, so only
 * a long span gives a true rate. The newest span is held back, to take in the sliver that the end
 * leaves. Both readings start as the command's beginning. */
struct cli_cpu_pace {
    struct cli_cpu_reading drawn, held;
};

/* The next point of the series of cores. There is none if its `covered_ns` is not above 0. */
struct lw_series_point cli_pace_cpu_point(struct cli_cpu_pace *pace, struct cli_cpu_reading now);
struct lw_series_point cli_pace_last_cpu_point(const struct cli_cpu_pace *pace,
                                               struct cli_cpu_reading end);

#endif
