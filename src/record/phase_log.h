/* Writing a phase's runs and resource figures to the recording. Each call takes the store lock. */
#ifndef LW_RECORD_PHASE_LOG_H
#define LW_RECORD_PHASE_LOG_H

#include "format/layout.h"

#include <stdbool.h>

/* Writes nothing when recording is off, when there was no room, or in a child forked since. */
struct lw_phase_log {
    struct lw_phase_record *record;
    uint32_t generation;
};

/* What one harness, or one block, measured over its runs. */
struct lw_phase_usage {
    uint64_t runs;
    int64_t cpu_ns, cpu_wall_ns;
    struct lw_rss_span rss;
    struct lw_level_span levels[LW_LEVELS];
    unsigned wanted_levels;
    const char *gpu_unknown; /* Null, or why GPU memory could not be read. */
    bool polled, failed, pss_estimated;
};

/* All uses of a name, on any thread, share one record. */
struct lw_phase_log lw_phase_log_open(const char *name);
void lw_phase_log_run(struct lw_phase_log log, int64_t started_ns, int64_t run_ns);
void lw_phase_log_usage(struct lw_phase_log log, const struct lw_phase_usage *usage);

/* Empties every phase. */
void lw_phase_log_reset(void);

#endif
