/* A trial's record: one benchmark of one or more candidates. */
#ifndef LW_FORMAT_TRIAL_H
#define LW_FORMAT_TRIAL_H

#include "format/layout.h"

enum {
    LW_MOST_CANDIDATES = 256
};

/* A callback's runs are scopes. These give their name in a trial that has one, and in a warm-up. */
#define LW_TITLED_SCOPE "%.400s: %.590s"
#define LW_WARMUP_SUFFIX " (warm-up)"
#define LW_WARMUP_SCOPE "%.1000s" LW_WARMUP_SUFFIX

enum lw_trial_kind {
    LW_TRIAL_CALLBACKS,
    LW_TRIAL_COMMANDS,
    LW_TRIAL_MODELS,
    LW_TRIAL_KINDS
};

enum lw_trial_stop {
    LW_STOP_NONE, /* It is running, or was killed. */
    LW_STOP_RUNS, /* The number of runs was fixed. */
    LW_STOP_PRECISION,
    LW_STOP_BUDGET,
    LW_STOP_MAX_RUNS,
    LW_STOP_FAILED,
    LW_STOP_INTERRUPTED,
    LW_STOPS
};

enum lw_run_flag {
    LW_RUN_WARMUP = 1
};

/* A candidate's nth timed run is in the nth round. Figures cover all its calls, or are -1. */
struct lw_trial_run {
    int64_t wall_ns, cpu_ns, peak_rss;
    uint32_t calls;
    uint16_t block;
    uint8_t candidate, flags;
};

struct lw_trial_page {
    lw_ref next;
    uint32_t capacity, count;
    lw_ref statuses; /* Of a byte for each run, its exit status; or 0 if they have none. */
    struct lw_trial_run runs[];
};

/* With the defaults filled in. */
struct lw_trial_settings {
    uint64_t runs; /* 0 unless fixed. */
    uint64_t min_runs, max_runs;
    int64_t warmup; /* -1 unless fixed. */
    int64_t budget_ns;
    double precision, tolerance;
    uint64_t seed;
};

/* What else went on during the timed runs. Each is -1 if unknown. */
struct lw_trial_conditions {
    int64_t watched_ns;
    int64_t machine_cpu_ns; /* The time of all its CPUs, busy or not. */
    int64_t others_cpu_ns, stolen_ns, throttled_ns;
};

struct lw_trial_entry {
    double items;                 /* In each call, or 0. */
    int64_t idle_ns, idle_cpu_ns; /* Time watched with no work to do, and the CPU used in it. */
    lw_ref name;                  /* Of text that ends in NUL, */
    uint32_t name_bytes;          /* which this includes. */
    uint32_t unsettled; /* An automatic warm-up ended while its times were still falling. */
    uint32_t reserved[7];
};

struct lw_trial_record {
    uint32_t kind, candidate_count;
    struct lw_trial_settings settings;
    int64_t started_wall_ns;
    int64_t cpus;       /* Those that it may run on, or -1. */
    double quota, load; /* In cores, and the minute's average at the start. NaN if unknown. */
    lw_ref first_page, name;
    uint32_t name_bytes;
    uint32_t stop;      /* It commits `elapsed_ns` and `conditions`. */
    uint32_t runs_lost; /* A run found no room, nor did any after it. */
    uint32_t padding;
    int64_t elapsed_ns;
    struct lw_trial_conditions conditions;
    uint64_t reserved[11];
    struct lw_trial_entry candidates[];
};

static_assert(sizeof(struct lw_trial_run) == 32, "layout");
static_assert(sizeof(struct lw_trial_page) == 16, "layout");
static_assert(sizeof(struct lw_trial_entry) == 64, "layout");
static_assert(sizeof(struct lw_trial_record) == 264, "layout");

#endif
