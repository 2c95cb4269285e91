/* The engine behind every benchmark: warm-up, rounds in random order, the stopping rule, and the
 * recording of each run as it ends. A driver says only how to run a candidate once.
 *
 * It records in this process's recording, so a command calls lw_recorder_start_launcher first.
 * The reader works out the verdict, and makes `warmup` and `execute` phases for each candidate
 * whose workers recorded none of that name. */
#ifndef LW_BENCH_TRIAL_H
#define LW_BENCH_TRIAL_H

#include "format/trial.h"
#include "stats/estimate.h"

#define LW_DEFAULT_TOLERANCE 0.02
#define LW_DEFAULT_BUDGET_NS 4000000000 /* For each candidate. */

/* An error with fewer degrees of freedom rests on few blocks, or on runs so correlated that they
 * count as few. It may be far too low, so no trial stops for it. */
#define LW_LEAST_FREEDOM 6.5

enum {
    LW_DEFAULT_MIN_RUNS = 10,
    LW_DEFAULT_MAX_RUNS = 10000,
    /* A driver's callback returns this to say that the user stopped the trial. */
    LW_TRIAL_INTERRUPTED = INT32_MIN
};

/* The run that is asked for. */
struct lw_trial_turn {
    size_t candidate;
    bool warmup;
    uint64_t index; /* Among the candidate's warm-up runs, or among its timed ones. */
    uint32_t calls; /* To make in a row. 1 unless the plan has `batches`. */
};

/* What it took. Each starts as -1, which is unknown, and `wall_ns` must be set. */
struct lw_trial_measurement {
    int64_t wall_ns, cpu_ns, peak_rss;
    /* If the driver watched the candidate while it had no work: for how long, and the CPU that it
     * used. They add up to the warning about a spinning thread pool. */
    int64_t idle_ns, idle_cpu_ns;
    /* What the driver's own processes used around the run, which does not make a busy machine. */
    int64_t untimed_cpu_ns;
    uint8_t exit_status; /* A command's. It starts as 0. */
};

struct lw_trial_candidate {
    const char *name; /* One that repeats an earlier one is recorded as "NAME #2" and so on. */
    /* Anything but 0 ends the trial, and the run does not count. */
    int (*run)(void *context, const struct lw_trial_turn *turn,
               struct lw_trial_measurement *measured);
    void *context;
    double items; /* In each call, for throughput. 0 for none. */
};

struct lw_trial_progress {
    bool warmup;
    uint64_t rounds;  /* Finished, of the warm-up or timed. */
    double done;      /* From 0 to 1, unless the precision is reached sooner. */
    double precision; /* Of the widest interval when last checked, or NaN. */
};

/* A zero is the default. */
struct lw_trial_plan {
    const char *name; /* May be null. */
    enum lw_trial_kind kind;
    const struct lw_trial_candidate *candidates;
    size_t candidate_count; /* From 1 to LW_MOST_CANDIDATES. The first is the base. */

    uint64_t runs;               /* Exactly this many timed runs of each; or else */
    uint64_t min_runs, max_runs; /* within these, */
    int64_t budget_ns;           /* until the whole trial has taken this long, */
    double precision;            /* or each interval reaches no further than this: 0.005 is 0.5%. */
    double tolerance;            /* For `same`. The default precision follows from it. */
    bool fixed_warmup;           /* Then each block starts with */
    uint64_t warmup;             /* this many runs of each. */
    uint64_t seed;               /* Of the order. By default it differs each time. */

    bool batches; /* `run` honours `calls`, so the engine may make short runs longer. */

    /* The fewest blocks, unless `runs` is fewer. More follow while the budget lasts. */
    uint32_t blocks;
    /* Optional. Gives every candidate a fresh process, before each block and also the first.
     * Anything but 0 ends the trial. */
    int (*begin_block)(void *context, uint32_t block);
    /* Optional. It is called between rounds, at most ten times a second. */
    void (*progress)(void *context, const struct lw_trial_progress *progress);
    int64_t (*now_ns)(void *context); /* For tests: replaces the clock of the budget. */
    void *context;

    /* Optional. How far the widest interval that matters reaches, as a fraction, or NaN if that is
     * not known well enough. By default it is that of the runs' times. */
    double (*widest_reach)(const void *reach_context);
    const void *reach_context;
};

struct lw_trial_outcome {
    struct lw_trial_settings settings;
    enum lw_trial_stop stop;
    int status;              /* What the callback that ended it returned, or 0. */
    size_t failed_candidate; /* Whose `run` that was, or SIZE_MAX. */
    uint64_t rounds;         /* Finished and timed. */
    uint64_t warmup_rounds;
    uint32_t blocks;
    /* For each candidate. lw_trial_outcome_free frees them. */
    struct lw_trial_times {
        double *call_ns; /* For each round. */
        uint32_t calls;
    } * times;
    uint32_t *round_blocks;
    size_t candidate_count;
};

/* Returns 0, or LAPWING_ERROR_ARGUMENT, _MEMORY or _CALLBACK. Free `outcome` in any case. */
int lw_trial_run(const struct lw_trial_plan *plan, struct lw_trial_outcome *outcome);
void lw_trial_outcome_free(struct lw_trial_outcome *outcome);

static inline struct lw_observations lw_trial_observations(const struct lw_trial_outcome *outcome,
                                                           size_t candidate)
{
    return (struct lw_observations){outcome->times[candidate].call_ns, outcome->rounds,
                                    outcome->round_blocks};
}

#endif
