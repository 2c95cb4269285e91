/* A recording as it stood at the latest refresh. NaN is unknown, and `paths` owns every string. */
#ifndef LW_CLI_TOP_JOB_H
#define LW_CLI_TOP_JOB_H

#include "cli/top/paths.h"
#include "profile/load.h"

struct top_process {
    int64_t pid, rank;
    uint64_t members; /* The forks that an ended one stands for. A running one is itself. */
    const char *host, *command;
    enum lw_process_state state;
    bool records, has_open_scope;
    double calls, cores, rss; /* Calls a second and CPU are over the latest interval. */
};

struct top_thread {
    uint32_t process; /* An index into `processes`. */
    int64_t id;
    const char *name;
    uint32_t path; /* LW_NO_INDEX stands for a whole process that is outside any scope. */
    uint64_t call;
    bool is_untimed; /* Then its times count from when it was first seen in this call. */
    double inside_ns, quiet_ns;
    double usual_ns; /* The path's p99 in its process, or without one its longest call. */
};

enum {
    TOP_FRAMES = 4
};

/* Where a thread was last sampled. */
struct top_stack {
    int64_t pid, id, rank;
    const char *name;
    uint32_t thread; /* An index into `threads`, or outside any scope LW_NO_INDEX. */
    enum lw_activity activity;
    double blocked_ns;
    bool is_idle;
    const char *called;             /* The library's function that the first frame is in, or "". */
    const char *frames[TOP_FRAMES]; /* Innermost first. */
    size_t frame_count;
};

/* A sampled function's CPU time: for a job in cores, and for a file in nanoseconds so far. */
struct top_function {
    const char *text;
    double self, total;
    bool is_library;
};

struct top_functions {
    struct top_function *list;
    size_t count;
    struct lw_index by_text;
};

struct top_gpu {
    const char *uuid, *name, *host;
    int32_t index, instance;
    double utilization, memory, total_memory, watts;
};

struct top_counter {
    const char *name;
    double value, set_ns;
};

/* A barrier's open round. */
struct top_wait {
    uint64_t round;   /* A hash of the barrier and of how far it has come. */
    int64_t seen_ns;  /* When it was first seen, */
    double lasted_ns; /* and how long after that it was still open. */
    const char *set, *name;
    char awaited[96];
};

enum top_job_state {
    TOP_JOB_AWAITED,
    TOP_JOB_RUNNING,
    TOP_JOB_ENDED /* The window is then the whole run, and `threads` is where they stopped. */
};

struct top_job {
    enum top_job_state state;
    struct lw_load_error problem; /* Why it is awaited. */
    struct top_paths paths;
    struct top_process *processes; /* Those running, or all once the job has ended. */
    struct top_thread *threads;
    struct top_stack *stacks;
    struct top_functions functions; /* In the latest interval. */
    bool has_samples;
    struct top_gpu *gpus;
    struct top_counter *counters;
    struct top_wait *waits;
    int64_t *ended_ranks; /* While others run. */
    const char **notices; /* Sentences about barriers and lost data. */
    size_t process_count, thread_count, gpu_count, counter_count, notice_count;
    size_t ended_rank_count, wait_count, stack_count;
    size_t ended_count; /* Processes that are not in `processes`. */
    double wall_ns, cores, rss;
    bool wall_is_lower_bound, cpu_is_lower_bound; /* Only once it has ended. */
    double started_ns; /* Of the present run, and not of those that a restart left behind. */

    /* The rest is private to job.c and its parts. */
    struct top_file *files;
    size_t file_count;
    struct lw_index files_by_name, processes_by_key, counters_by_name;
    int64_t read_ns, read_wall_ns, merge_due_ns;
    uint64_t refreshes;
    bool out_of_memory;
};

/* Reads the files of a folder that may have changed, or one file. False when memory runs out. */
bool top_job_refresh(struct top_job *job, const char *recording);

/* Has the next refresh read the barriers, whatever that costs. */
void top_job_hasten_merge(struct top_job *job);

void top_job_free(struct top_job *job);

#endif
