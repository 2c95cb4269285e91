/* The profile model: all that a renderer knows about a recording.
 * Times are nanoseconds and sizes are bytes, as doubles so that no sum can wrap. NaN is unknown.
 * Every string is the user's own bytes: it may hold control characters and invalid UTF-8. */
#ifndef LW_PROFILE_PROFILE_H
#define LW_PROFILE_PROFILE_H

#include <lapwing/profile.h>

#include "profile/barrier.h"
#include "profile/clock_offset.h"
#include "profile/device.h"
#include "profile/model.h"
#include "profile/rank.h"
#include "profile/repeat.h"
#include "profile/side.h"
#include "profile/stacks.h"
#include "profile/summary.h"
#include "profile/training.h"
#include "profile/trial.h"
#include "stats/runs.h"

#define LW_NO_INDEX UINT32_MAX

/* One path of the call tree, or in the flat list one name. */
struct lw_scope {
    const char *name;
    const char *step; /* For a lap such as "cycle 3", its name without the number; else null. */
    const char *candidate; /* In the flat list, whose it is if there are several; else null. */
    uint32_t parent;       /* An index into `scopes`, or LW_NO_INDEX. */
    uint32_t depth;
    uint32_t threads; /* How many ran it. 0 in the flat list. */
    struct lw_summary time;
    double self_ns;
    bool self_estimated;  /* It or a child is sampled or was open, or a child was reset. */
    uint64_t open;        /* Calls that never ended. They are in neither `time` nor `self_ns`. */
    double open_ns;       /* How long those are known to have lasted, at least. */
    double first_call_ns; /* On the wall clock. */
    /* What it needs beyond `time` and `open_ns` to hold its children, which outlasted it or were
     * not reset with it. 0 in the flat list. */
    double stretched_ns;
    /* What is taken from `time` so that it fits in its parent, beside calls that ran at the same
     * time. 0 in the flat list. */
    double shared_ns;
    uint64_t running;     /* Those of `open` whose process is alive. 0 in the flat list. */
    uint64_t timer_calls; /* Calls that were also added to a stat, and their time. */
    double timer_ns;
    uint64_t launches;     /* The kernels, copies and fills that it launched itself, */
    double device_self_ns; /* and their time. */
    double device_ns;      /* With the scopes under it. */
    struct lw_calls calls; /* Over all the repeats. Zero in the flat list. */
    struct lw_repeats repeats;
    struct lw_over_ranks ranks; /* Zero in the flat list. */
};

/* The time of the calls that ended. With `open_ns`, it is never under its children's. */
static inline double lw_scope_total_ns(const struct lw_scope *scope)
{
    return scope->time.total + scope->stretched_ns - scope->shared_ns;
}

/* Whether that differs from the time of its own calls. */
static inline bool lw_scope_is_adjusted(const struct lw_scope *scope)
{
    return scope->stretched_ns > 0 || scope->shared_ns > 0;
}

/* All the laps of a step count as that step. */
static inline const char *lw_scope_flat_name(const struct lw_scope *scope)
{
    return scope->step ? scope->step : scope->name;
}

struct lw_stat_thread {
    uint32_t process;  /* An index into `processes`. */
    int64_t thread_id; /* 0 for the exited threads that were folded into one. */
    const char *thread_name;
    struct lw_spread spread;
    uint64_t slow;
};

/* In the global set, whose name is empty, it includes the scopes of its name. */
struct lw_stat {
    const char *set, *name;
    bool of_values;   /* Plain values, not durations. */
    bool only_scopes; /* It says nothing that the flat list does not. */
    struct lw_summary summary;
    uint64_t open, slow;
    uint64_t added; /* The durations that are not those of scopes, and their sum. */
    double added_ns;
    uint64_t workers_added; /* The workers' part of those. */
    double workers_added_ns;
    struct lw_stat_thread *threads; /* Those with values, by process and id. */
    size_t thread_count;
    struct lw_calls calls; /* Without those of scopes. */
    struct lw_repeats repeats;
};

static inline bool lw_stat_is_empty(const struct lw_stat *stat)
{
    return !stat->summary.count && !stat->open && !stat->slow;
}

struct lw_counter {
    const char *name;
    struct lw_summary values;
    double last;
    double last_set_ns; /* On the wall clock. */
    struct lw_calls calls;
    struct lw_repeats repeats;
};

/* A memory figure over a phase. Its peak is the largest reading, or for a high-water mark its end.
 */
struct lw_phase_level {
    struct lw_figure start, end, peak;
    bool wanted; /* The phase or a monitor asked for it. */
};

/* A saved report's reader knows these by their words, so they must stay as they are. */
#define LW_UNWANTED_LEVEL_REASON "neither the phase nor a monitor asked for it"
#define LW_TRIAL_LEVEL_REASON "a benchmark measures only each run's peak"

/* When one process ran a phase: from its first run's start to its last run's end, on that process's
 * wall clock. With no runs, the first had not ended. */
struct lw_phase_stretch {
    uint32_t process; /* An index into `processes`. */
    uint64_t runs;
    double total_ns;
    int64_t began_wall_ns, ended_wall_ns;
};

/* About the most that the readings around one run of a phase take. */
#define LW_PHASE_RUN_COST_NS 250e3

struct lw_phase {
    const char *name;
    const char *candidate; /* Null outside a benchmark. */
    bool of_trial;         /* It only repeats the runs of a trial's candidate. */
    uint64_t runs;
    bool failed;      /* A callback failed it. */
    int64_t *run_ns;  /* In order. Fewer than `runs` only if the recording ran out of room: */
    size_t kept_runs; /* then the geometric mean and the percentiles are unknown. */
    struct lw_run_figures time;
    struct lw_figure cpu_cores, start_rss, end_rss, peak_rss;
    lapwing_peak_method peak_rss_method;
    struct lw_phase_level hwm, pss, gpu;
    bool pss_is_estimated;
    struct lw_repeats repeats;
    double started_ns; /* On the wall clock. */
    struct lw_phase_stretch *stretches;
    size_t stretch_count;
};

/* A reading, or several that were merged. It covers the time up to `end_ns`, which counts from the
 * timeline's origin and never falls. */
struct lw_point {
    int64_t end_ns, covered_ns;
    double mean, max;
};

/* A figure that was polled over time. It has at least one point. */
struct lw_series {
    const char *name;
    const char *unit;     /* "bytes", "cores", "fraction" or "watts". */
    uint32_t process;     /* An index into `processes`, or LW_NO_INDEX if a launcher polled it. */
    uint32_t beside;      /* `process`, or the first that its launcher started; else LW_NO_INDEX. */
    uint64_t file_id;     /* Tells one launcher's series from another's. */
    const char *gpu_uuid; /* Null unless it is a card's, and that has one. */
    uint64_t readings;
    double peak, mean; /* Over every reading, however they were merged. The mean is over time. */
    bool is_estimated; /* Some readings are. */
    struct lw_point *points;
    size_t point_count;
};

/* A whole card or MIG instance, whoever was using it. Peaks are the largest readings. */
struct lw_gpu {
    const char *uuid, *name, *host; /* Empty if unknown. */
    int32_t index, instance;        /* In nvidia-smi. `instance` is -1 for a whole card. */
    const char *label;              /* No other of its host has it: see gpu_label.h. */
    /* The series with the newest reading, or null if none is still being polled. */
    const struct lw_series *live_memory, *live_utilization, *live_watts;
    double watched_ns; /* The time that the means and the energy cover. */
    struct lw_figure total_memory, reserved_memory, peak_memory, mean_memory;
    struct lw_figure peak_process_memory; /* Of a launcher's whole tree, or else of one process. */
    struct lw_figure peak_utilization, mean_utilization;
    struct lw_figure peak_memory_utilization, mean_memory_utilization;
    struct lw_figure peak_watts, mean_watts, joules;
};

enum lw_process_state {
    LW_PROCESS_RUNNING,
    LW_PROCESS_EXITED,
    LW_PROCESS_KILLED,   /* By `signal`, as `lapwing run` saw. */
    LW_PROCESS_VANISHED, /* Without running exit handlers: a signal, _exit or exec. */
    LW_PROCESS_ENDED     /* The same for a fork, or one under a launcher, that had no scope open. */
};

/* Whether the out-of-memory killer ended it, or the child whose death it passed on. */
enum lw_process_oom {
    LW_PROCESS_OOM_UNSEEN, /* No launcher saw it end. */
    LW_PROCESS_OOM_UNKNOWN,
    LW_PROCESS_OOM_NO,
    LW_PROCESS_OOM_PROBABLY,
    LW_PROCESS_OOM_YES
};

/* Where one thread was when its process was read or died. */
struct lw_open_stack {
    uint32_t process; /* An index into `processes`. */
    int64_t thread_id;
    const char *thread_name;
    uint32_t scope; /* The innermost open scope: an index into `scopes`. */
    double
        elapsed_ns;  /* Time in that call, at least. NaN for an untimed call of a sampled scope. */
    double quiet_ns; /* The part of that since its last timed child ended. */
    uint64_t call;   /* Differs between one thread's calls of a path. */
};

struct lw_process {
    int64_t pid;
    int64_t rank; /* -1 outside a job. */
    const char *command;
    const char *host;
    const char
        *clock; /* "tsc", "cntvct", "monotonic" or "trace"; null if it recorded nothing itself. */
    enum lw_process_state state;
    enum lw_process_oom out_of_memory;
    int exit_status;  /* -1 when unknown. */
    int signal;       /* 0 unless killed. */
    bool is_command;  /* A launcher started it, and not another process of the program. */
    uint64_t members; /* 1, or how many forks took turns in its file. It describes the last. */
    uint64_t threads; /* Those that recorded. */
    double recording_bytes; /* Lapwing's own memory, which the RSS figures leave out. */
    double started_ns;      /* On the wall clock. */
    struct lw_clock_offset clock_offset; /* It is already out of `started_ns`. */
    int64_t reset_wall_ns;               /* When it last reset anything, or 0. */
    uint64_t key;                        /* As lw_os_process_key gives it. */
    double wall_ns, peak_rss;
    double cpu_ns; /* Its own. A benchmark has that of all its runs, and their peak. */
    bool wall_is_lower_bound, cpu_is_lower_bound, peak_is_lower_bound; /* Nobody saw the end. */
    double scopes_ns;      /* In its outermost scopes, open ones included, over all its threads. */
    const char *costliest; /* The name of the path where it has the most self time, or null. */
    double costliest_ns;
};

/* A process under a launcher, when it was last polled. It need not have recorded anything. */
struct lw_member {
    int64_t pid, parent_pid;
    const char *host, *name, *command;
    double peak_rss, cpu_ns;
};

/* The way to get scopes that fits what a launcher saw its processes load. */
enum lw_suggestion {
    LW_SUGGEST_C,
    LW_SUGGEST_PYTHON,
    LW_SUGGEST_MPI,
    LW_SUGGEST_TORCH,
    LW_SUGGESTIONS
};

struct lw_process_tree {
    bool was_watched;
    enum lw_suggestion suggestion;
    uint64_t readings, pss_readings, processes_seen;
    struct lw_member *members; /* Largest first. The smallest of very many are left out. */
    size_t member_count;
};

struct lw_usage {
    struct lw_figure wall_ns, cpu_cores, peak_rss, peak_pss;
    struct lw_figure user_ns, system_ns, throttled_ns, voluntary_switches, involuntary_switches,
        minor_faults, major_faults, read_bytes, written_bytes;
    /* Either makes the peak RSS and the figures from `user_ns` on lower bounds too. */
    bool wall_is_lower_bound; /* The figures stop before the end. */
    bool cpu_is_lower_bound;  /* The kernel dropped the work of children that nobody waited for. */
    bool pss_is_estimated;
};

struct lw_fact {
    const char *key, *value;
    const char *candidate; /* Null unless a benchmark's candidates differ in it. */
};

struct lw_warning {
    const char *code, *message;
};

/* A file that a program wrote, for timeline/timeline.h to read its events from. */
struct lw_source {
    const char *path;       /* Empty for this process's own block. */
    uint32_t process;       /* An index into `processes`. */
    int64_t killed_wall_ns; /* 0 unless a launcher saw it killed. */
};

struct lw_timeline_facts {
    bool was_on;            /* In any process. */
    int64_t origin_wall_ns; /* When the first file began, which is 0 on the timeline. */
    uint64_t lost;
    int64_t lost_until_wall_ns; /* No lost event ended after this. */
};

struct lapwing_profile {
    struct lw_usage usage;
    struct lw_process_tree tree;
    double started_ns;       /* Since the Unix epoch. NaN for an empty profile. */
    bool omits_mpi_barriers; /* It is of one rank, and they need all. */
    /* Then it has no events, no stretches of phases, and of a warm-up only the count. */
    bool is_of_saved_report;
    bool is_undated; /* Some wall times count from an unknown moment, so none is a date. */

    struct lw_process *processes; /* In the order they started. */
    struct lw_scope *scopes;      /* Depth first, siblings in first-call order. */
    struct lw_scope *flat;        /* By self time, largest first. */
    struct lw_stat *stats;        /* By set, then name. Some may be empty. */
    struct lw_counter *counters;  /* By name. */
    struct lw_phase *phases;      /* In the order they started. */
    struct lw_open_stack *open_stacks;
    struct lw_fact *facts; /* In the order they were first recorded. */
    struct lw_warning *warnings;
    size_t process_count, scope_count, flat_count, stat_count, counter_count, phase_count,
        open_stack_count, fact_count, warning_count;

    struct lw_sides sides;

    struct lw_series *series; /* By file, then in the order they were opened. */
    size_t series_count;

    struct lw_gpu *gpus; /* By host, then index. */
    size_t gpu_count;

    struct lw_device *devices;   /* By rank, then process, then index. */
    struct lw_device_work *work; /* By total time, largest first. */
    size_t device_count, work_count;

    struct lw_stacks stacks;

    struct lw_barrier *barriers; /* By set, then name, then process. */
    size_t barrier_count;

    struct lw_trial *trials; /* In the order they started. */
    size_t trial_count;

    struct lw_repeats repeats;      /* Of `usage`. */
    struct lw_repeat *repeat_store; /* Owns those of every row. */

    struct lw_operator_pass *passes; /* By stage. These three are in the candidates' order. */
    struct lw_output *outputs;
    struct lw_predictions *predictions;
    size_t pass_count, output_count, prediction_count;

    struct lw_rank *ranks; /* In order. */
    size_t rank_count;
    double *rank_store; /* Owns each scope's `each_ns`. */

    struct lw_training training;

    struct lw_timeline_facts timeline;
    struct lw_source *sources;
    size_t source_count;

    struct lw_strings *strings; /* Owns every string above. */
};

/* A phase's figures over all the repeats, as if they were one. */
struct lw_repeat lw_phase_as_repeat(const struct lw_phase *phase);

/* A profile of one side's scopes, with only what it takes to name and show them. It borrows
 * everything. */
struct lapwing_profile lw_profile_of_side(const struct lapwing_profile *profile, enum lw_side side);

/* Makes the lists of such a profile the side's again, once they have moved or changed. */
void lw_side_take_lists(struct lw_side_scopes *side, const struct lapwing_profile *part);

/* Leaves the profile without sides. */
void lw_profile_drop_sides(struct lapwing_profile *profile);

/* Whether it failed, crashed or has not ended, so that it may have done less than its work. */
bool lw_process_is_unclean(const struct lw_process *process);

/* Whether it is not the command, and called exit. Its status may then be an answer, as grep's is.
 */
bool lw_process_chose_status(const struct lw_process *process);

/* Whether it is known only from a trace, which gives neither its resources nor its end. */
bool lw_process_is_imported(const struct lw_process *process);

bool lw_profile_is_running(const struct lapwing_profile *profile);

/* Whether it has processes, and that holds for all. */
bool lw_profile_is_imported(const struct lapwing_profile *profile);

/* A stat, or for a null `name` the first of its set. Null if there is none. */
const struct lw_stat *lw_profile_find_stat(const struct lapwing_profile *profile, const char *set,
                                           const char *name);

/* The same for barriers. Of several with one name it gives the first. */
const struct lw_barrier *lw_profile_find_barrier(const struct lapwing_profile *profile,
                                                 const char *set, const char *name);

/* `name`, one of the profile's own strings, if it is a candidate's among two or more; or null. */
const char *lw_profile_rival(const struct lapwing_profile *profile, const char *name);

/* The latest trial of two or more candidates, or null. */
const struct lw_trial *lw_profile_comparison(const struct lapwing_profile *profile);

/* Whether no earlier phase has the same candidate. */
static inline bool lw_phase_leads_candidate(const struct lapwing_profile *profile, size_t phase)
{
    for (size_t i = 0; i < phase; i++)
        if (profile->phases[i].candidate == profile->phases[phase].candidate)
            return false;
    return true;
}

/* The latest trial of models, or null. */
const struct lw_trial *lw_profile_model_trial(const struct lapwing_profile *profile);

/* A model's "backend" fact, such as "openvino 2024.6", or "". A null candidate stands for any. */
const char *lw_profile_backend(const struct lapwing_profile *profile, const char *candidate);

/* Of two such facts. A runtime has its own names for operators, which its versions share. */
bool lw_is_same_runtime(const char *backend, const char *other);

bool lw_profile_has_warning(const struct lapwing_profile *profile, const char *code);

/* Whether LAPWING_ENABLE=0 is why the profile is empty. */
bool lw_profile_was_off(const struct lapwing_profile *profile);

/* Whether a warning says that part of the recording could not be read, and whether any does. */
bool lw_warning_is_of_damage(const char *code);
bool lw_profile_is_damaged(const struct lapwing_profile *profile);

void lw_profile_free(struct lapwing_profile *profile);

#endif
