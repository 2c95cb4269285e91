/* Reading and printing figures: this process's own, or a saved recording's. */
#ifndef LAPWING_PROFILE_H
#define LAPWING_PROFILE_H

#include <lapwing/phase.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An unchanging snapshot, merged over threads and processes. It owns the strings it hands out. */
typedef struct lapwing_profile lapwing_profile;

typedef enum lapwing_format {
    LAPWING_FORMAT_TEXT,
    LAPWING_FORMAT_JSON,
    LAPWING_FORMAT_MARKDOWN,
    LAPWING_FORMAT_CSV,
    LAPWING_FORMAT_FOLDED,
    LAPWING_FORMAT_GBENCH, /* Google Benchmark's JSON. */
    LAPWING_FORMAT_CHROME, /* This and the next are traces: see lapwing_timeline_save. */
    LAPWING_FORMAT_PERFETTO,
    LAPWING_FORMAT_PROMETHEUS,
    LAPWING_FORMAT_PPROF /* Binary. */
} lapwing_format;

/* Any but the default shows one table, however long. */
typedef enum lapwing_view {
    LAPWING_VIEW_DEFAULT, /* A summary of everything; in CSV and folded stacks, the tree. */
    LAPWING_VIEW_TREE,
    LAPWING_VIEW_FLAT,
    LAPWING_VIEW_SUMS, /* The tree without its lap levels. */
    LAPWING_VIEW_GROUPS,
    LAPWING_VIEW_STATS,
    LAPWING_VIEW_PHASES,
    LAPWING_VIEW_COUNTERS,
    LAPWING_VIEW_BENCHMARKS,
    LAPWING_VIEW_RANKS, /* The tree, with each path's time over the ranks of a job. */
    LAPWING_VIEW_PROCESSES,
    LAPWING_VIEW_BARRIERS,
    LAPWING_VIEW_SUMMARY, /* In CSV, one row for all the phases. Elsewhere, the default. */
    LAPWING_VIEW_GPUS,
    LAPWING_VIEW_KERNELS, /* With copies and fills. */
    LAPWING_VIEW_FUNCTIONS
} lapwing_view;

/* Largest first. By default, paths are in first-call order and names by self time. */
typedef enum lapwing_order {
    LAPWING_ORDER_DEFAULT,
    LAPWING_ORDER_TOTAL,
    LAPWING_ORDER_SELF,
    LAPWING_ORDER_COUNT,
    LAPWING_ORDER_GPU /* The device time that a scope launched, with the scopes under it. */
} lapwing_order;

/* Scope names that match `pattern`, a shell wildcard, belong to the group `name`. */
typedef struct lapwing_group {
    const char *name, *pattern;
} lapwing_group;

/* An option that does not apply to the view gives LAPWING_ERROR_ARGUMENT. */
typedef struct lapwing_report_options {
    size_t size;
    lapwing_format format;
    int width; /* Columns of text. 0 fits the terminal, or gives 100 elsewhere. */
    lapwing_view view;
    lapwing_order order;
    double min_share; /* Hides scopes with less of the time, from 0 to 1. */
    int depth;        /* Levels of the tree. 0 is all. */

    /* These three imply the stats view. A stat or barrier without a set is in the global one. */
    bool per_thread;
    const char *set, *stat;

    /* These imply the groups view. The first match wins, and the rest go to "others". */
    const lapwing_group *groups;
    size_t group_count;

    /* Lists this many of each barrier's participants, whether or not one is a straggler.
     * In CSV it implies the barriers view. */
    size_t worst;
} lapwing_report_options;

typedef struct lapwing_scope_figures {
    size_t size;
    const char *name;
    size_t depth;   /* 0 for an outermost scope. */
    uint64_t count; /* Calls that ended. */
    uint64_t open;  /* Calls that have not. */
    /* A percentile is unknown with too few timed calls behind it. */
    int64_t total_ns, self_ns, min_ns, p50_ns, p90_ns, p99_ns, max_ns;
    bool estimated; /* Some of the times are estimates, as when calls were sampled. */
} lapwing_scope_figures;

/* Durations are in nanoseconds. With no samples, `total` is 0 and the other figures are NaN.
 * So is a percentile with too few. */
typedef struct lapwing_stat_figures {
    size_t size;
    bool of_values; /* The samples are plain values, not durations. */
    bool estimated; /* Some of the times rest on sampled calls. */
    uint64_t count;
    uint64_t open; /* Scopes and spans that have not ended. 0 for a single thread. */
    uint64_t slow; /* Calls that passed their threshold. */
    double total, mean, min, p50, p90, p99, max;
    int64_t thread_id; /* 0 when merged, and for the exited threads that were folded into one. */
    char thread_name[32];
} lapwing_stat_figures;

/* Prints this process's report, as `lapwing report` would. `options` may be null. */
LAPWING_OPTIONAL_API int lapwing_report_print(FILE *stream, const lapwing_report_options *options);

#ifdef LAPWING_DISABLE
/* clang-format off */
LAPWING_OPTIONAL_API int lapwing_report_print(FILE *stream, const lapwing_report_options *options)
{ return (void)stream, (void)options, 0; }
/* clang-format on */
#endif

/* Takes a snapshot of this process. Other threads may go on recording. */
LAPWING_API int lapwing_profile_capture(lapwing_profile **profile);

/* Reads a recording's folder, or one file from it. */
LAPWING_API int lapwing_profile_open(const char *path, lapwing_profile **profile);

LAPWING_API void lapwing_profile_free(lapwing_profile *profile);

LAPWING_API int lapwing_profile_print(const lapwing_profile *profile, FILE *stream,
                                      const lapwing_report_options *options);

/* Walks the call tree, parents first. Past the last index it gives LAPWING_ERROR_NOT_FOUND. */
LAPWING_API int lapwing_profile_scope_at(const lapwing_profile *profile, size_t index,
                                         lapwing_scope_figures *figures);

/* One path of the tree: `length` names, outermost first. */
LAPWING_API int lapwing_profile_scope(const lapwing_profile *profile, const char *const *path,
                                      size_t length, lapwing_scope_figures *figures);

/* One name wherever it was called. Time inside a recursive call counts once. */
LAPWING_API int lapwing_profile_flat(const lapwing_profile *profile, const char *name,
                                     lapwing_scope_figures *figures);

/* A stat, merged over threads. A null or empty `set` is the global one. */
LAPWING_API int lapwing_profile_stat(const lapwing_profile *profile, const char *set,
                                     const char *name, lapwing_stat_figures *figures);

/* Walks the threads that have samples of a stat, in order of process and id. Past the last index
 * it gives LAPWING_ERROR_NOT_FOUND. */
LAPWING_API int lapwing_profile_stat_thread_at(const lapwing_profile *profile, const char *set,
                                               const char *name, size_t index,
                                               lapwing_stat_figures *figures);

/* Every run of a phase. Free the result with lapwing_phase_result_free. If the recording had no
 * room for all the run times, `run_ns` is null and the percentiles are unknown. */
LAPWING_API int lapwing_profile_phase(const lapwing_profile *profile, const char *name,
                                      lapwing_phase_result *result);

#ifdef __cplusplus
}
#endif

#endif
