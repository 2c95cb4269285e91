/* Benchmarks in the profile model. profile.h includes this. */
#ifndef LW_PROFILE_TRIAL_H
#define LW_PROFILE_TRIAL_H

#include "profile/figure.h"
#include "profile/repeat.h"
#include "profile/tokens.h"
#include "stats/runs.h"
#include "stats/verdict.h"

/* Runs in order: the nth timed run is in the nth round. Times are those of one call, and a CPU
 * time, peak or exit status that is not known is NaN. */
struct lw_run_series {
    size_t count;
    double *wall_ns, *cpu_ns, *peak_rss, *statuses;
    uint32_t *blocks;
};

static inline struct lw_observations lw_run_observations(const struct lw_run_series *runs)
{
    return (struct lw_observations){runs->wall_ns, runs->count, runs->blocks};
}

/* The numbers are those of the recording. */
enum lw_collected_kind {
    LW_COLLECTED_SCOPE,
    LW_COLLECTED_PHASE,
    LW_COLLECTED_DURATIONS, /* A stat. */
    LW_COLLECTED_VALUES,    /* A stat. */
    LW_COLLECTED_COUNTER,
    LW_COLLECTED_KINDS
};

static inline const char *lw_collected_kind_name(enum lw_collected_kind kind)
{
    static const char *const names[] = {"scope", "phase", "durations", "values", "counter"};
    return names[kind];
}

static inline bool lw_collected_is_timed(enum lw_collected_kind kind)
{
    return kind != LW_COLLECTED_VALUES && kind != LW_COLLECTED_COUNTER;
}

/* Something that a command recorded in its timed runs. The laps of a step are one scope. */
struct lw_collected {
    enum lw_collected_kind kind;
    const char *name;
    /* A stat's set, or a phase's candidate in a benchmark of the command's own; else empty. */
    const char *set;
    uint32_t parent; /* A scope's caller, which is an earlier one of the list; or LW_NO_INDEX. */
    struct lw_repeats runs; /* One for each run that had it and was kept. */
};

struct lw_candidate {
    const char *name;
    /* What scopes, phases and warnings call it: its name, after its trial's if that is needed. */
    const char *label;
    struct lw_run_series warmup, runs;
    uint32_t calls_per_run; /* More than 1 if they were batched. */
    bool unsettled;         /* Its times were still falling when the warm-up ended. */
    double items;           /* In each call, or 0. */
    struct lw_run_figures time;
    struct lw_interval median;
    struct lw_figure cpu_ns; /* The mean of one call. */
    struct lw_figure cpu_cores;
    struct lw_figure peak_rss; /* The median of each run's peak, or with blocks of each block's. */
    struct lw_figure items_per_second; /* At the median time. */
    double idle_ns, idle_cpu_ns;       /* Time watched with no work, and the CPU used in it. */
    struct lw_ratio ratio;             /* To the first candidate, for each later one. */
    bool ends_differently; /* In some round its status was not the first's, so it has no ratio. */
    bool has_statuses;
    size_t failed_runs; /* Timed, with a status other than 0. */
    int failure_status; /* The first such status. */
    size_t pairs;       /* The rounds behind that. */

    struct lw_tokens *tokens; /* Null unless it is a language model with a timed run. */

    struct lw_collected *collected;
    size_t collected_count;
    struct lw_repeat *collected_store; /* Owns their runs. */
    /* Timed runs in which a process that the command started was cut short in a scope, or whose
     * recording was not whole. Nothing is kept of what those recorded. */
    size_t unclean_runs;
    size_t abrupt_runs;                  /* Others, in which a process skipped its exit handlers. */
    bool abrupt_runs_lack_calls;         /* One made fewer calls than the other runs always did. */
    bool worker_statuses[UINT8_MAX + 1]; /* Those that processes under the command gave to exit. */
};

struct lw_trial {
    const char *name; /* Null if it has none. */
    const char *kind; /* "callbacks", "commands" or "models". */
    /* "runs", "precision", "budget", "max_runs", "failed", "interrupted", "running" or "killed". */
    const char *stop;
    bool is_complete; /* It stopped for one of the first four. */
    struct lw_candidate *candidates;
    size_t candidate_count;
    uint32_t blocks;
    double started_ns; /* On the wall clock. */
    struct lw_figure elapsed_ns;

    uint64_t fixed_runs;  /* 0 unless fixed. */
    int64_t fixed_warmup; /* -1 unless fixed. */
    uint64_t min_runs, max_runs, seed;
    double budget_ns, precision, tolerance;

    bool runs_lost;
    bool collects; /* It kept what its commands recorded, if they recorded anything. */
    const char *host;
    struct lw_figure cpus, quota, load; /* `quota` is infinite if there is none. */
    double watched_ns;                  /* The timed stretch, which the next three cover. */
    struct lw_figure other_cores, stolen_cores, throttled_share;
    double machine_cpus; /* Those that `other_cores` is out of, or NaN. */
};

/* Those in which every candidate ran. */
static inline size_t lw_trial_rounds(const struct lw_trial *trial)
{
    size_t rounds = SIZE_MAX;
    for (size_t i = 0; i < trial->candidate_count; i++)
        if (trial->candidates[i].runs.count < rounds)
            rounds = trial->candidates[i].runs.count;
    return rounds;
}

/* Whether every candidate is a language model that timed some tokens. */
static inline bool lw_trial_has_tokens(const struct lw_trial *trial)
{
    for (size_t i = 0; i < trial->candidate_count; i++) {
        const struct lw_tokens *tokens = trial->candidates[i].tokens;
        if (!tokens || (tokens->figures[LW_MEASURE_FIRST_TOKEN].overall.unknown &&
                        tokens->figures[LW_MEASURE_PER_NEW_TOKEN].overall.unknown))
            return false;
    }
    return true;
}

#endif
