/* The comparison model: all that a renderer knows about two runs. docs/compare.md gives the method.
 * Times are nanoseconds and sizes are bytes. NaN is unknown. */
#ifndef LW_CLI_COMPARISON_H
#define LW_CLI_COMPARISON_H

#include "cli/compare/functions.h"
#include "cli/compare/sides.h"
#include "cli/options/rules.h"

#include "base/string_pool.h"
#include "profile/profile.h"
#include "stats/verdict.h"

/* In the order in which failures are listed. */
enum cli_row_kind {
    CLI_ROW_NAMED,   /* The scopes that --by names, wherever they ran, children included. */
    CLI_ROW_PROGRAM, /* The wall or CPU time of the whole. */
    CLI_ROW_PHASE,
    CLI_ROW_DEVICE,    /* A GPU's busy time. */
    CLI_ROW_KERNEL,    /* Or a copy or a fill: the time of all its runs. */
    CLI_ROW_DURATIONS, /* A stat. */
    CLI_ROW_VALUES,    /* A stat. */
    CLI_ROW_COUNTER,
    CLI_ROW_SCOPE,
    CLI_ROW_FIRST_CALL, /* These three are figures of their parent. */
    CLI_ROW_PER_CALL,
    CLI_ROW_P99,
    CLI_ROW_MEMORY,
    CLI_ROW_SET /* The parent of stats. It has no figures. */
};

/* What the gate makes of a row. */
enum cli_role {
    CLI_ROLE_SHOWN,
    CLI_ROLE_IGNORED,
    CLI_ROLE_GATED,
    CLI_ROLE_MAIN /* It is gated, and nothing passes unless it was tested. */
};

/* A row's figure in one repeat. Outside scopes and stats, `calls` has only its count, and for a
 * phase its `total` and its CPU time as `self`. */
struct cli_repeat {
    double started_ns, value;
    struct lw_calls calls;
};

/* A benchmark's timed runs, or a phase's. */
struct cli_runs {
    double *values;
    uint32_t *blocks; /* Null, or the process that each was made in. */
    size_t count;
    uint64_t statuses[4];       /* A bit for each that a command exited with, other than 0. */
    double with_status, failed; /* Of `count`. */
};

/* A row on one side. It is absent if it has no repeats. */
struct cli_figures {
    struct cli_repeat *repeats; /* In the order they started. */
    size_t repeat_count;
    struct cli_runs *runs;        /* Null unless they are known. */
    struct lw_distribution calls; /* A scope's durations, children included, or a stat's values. */
    bool estimated;

    double value; /* The typical one. A scope's is its self time in a repeat. */
    double count; /* Runs or calls, in all. */
    double total; /* A scope's value with those of the scopes under it. */
};

struct cli_reason {
    const char *text, *remedy;
};

/* A language model's in one run: the first that were read, and whether any on either side differ.
 */
struct cli_token_counts {
    uint32_t prompt, new;
    bool are_known, prompt_differs, new_differs;
};

struct cli_row {
    enum cli_row_kind kind;
    uint32_t parent; /* A scope's caller, a stat's set, the row that it is a figure of, or none. */
    uint32_t phase;  /* The row of the phase that a scope is, or LW_NO_INDEX. */
    const char *name;
    const char *candidate;   /* Null unless there are several. */
    const char *short_name;  /* A kernel's, as it is printed; else null. */
    const char *scope_name;  /* Of the scopes that a phase is. */
    const char *scope_owner; /* For a benchmark's runs, the `candidate` of their scopes. */
    struct cli_figures sides[CLI_SIDES];
    enum lw_work_kind work; /* Of a kernel. */
    double scaled_runs;     /* A kernel's on the new side, for the base's steps and ranks. */
    struct cli_token_counts token_counts; /* Of `execute`. */

    bool is_benchmark;   /* The timed runs: `execute`. */
    bool is_of_trial;    /* Its runs are a benchmark's own. */
    bool is_of_model;    /* A model's peak, or the scope `operators`: one call is one run. */
    bool is_of_tokens;   /* A language model's time for a token, or its tokens a second. */
    bool is_warmup;      /* Or within one. */
    bool scaled;         /* Its time was brought to the base's number of runs. */
    bool is_minor;       /* A scope or a phase with too little of the time to be tested. */
    bool is_regrouped;   /* A scope that took over or gave up the time of a child. */
    bool first_is_apart; /* It counts its first call as one like the rest. */
    bool is_more_often;  /* A scope that ran more often, in no more time around it. */
    bool is_step;        /* The scope that marks a trace's steps, or its `per call`. */
    bool count_changed;  /* A kernel that ran more or less often in a step. */
    bool tokens_differ;  /* It covers more tokens on one side, so it has no ratio. */
    bool is_in_named;    /* A named row has its calls. */
    bool is_twin;        /* It says what another row does, and shares that row's test. */

    uint64_t matches, direct_matches;     /* A bit for each rule. The first has its parent's too. */
    bool is_insisted_on;                  /* A rule names it in full. */
    bool has_direction, is_higher_better; /* Of a plain value. */
    enum cli_role role;
    bool leads;       /* It is a main row for more than its limit or direction. */
    double own_limit; /* A fraction, or NaN. */
    double allowance; /* What warm-ups, excused scopes and extra runs within it added. */
    double limit;     /* Their sum, or if that is more, the step that its figure moves in. */

    /* New / base. The intervals of the gated rows hold together at 95%. For a row where higher is
     * better, "slower" is lower. */
    struct lw_ratio ratio;
    double freedom;                    /* Of its error. */
    const struct cli_reason *untested; /* Why it has no interval, or null. */
    bool lacks_evidence;               /* It is untested only for want of steady runs. */
    bool paired;                       /* The two sides' repeats took turns. */
    bool ends_differently; /* The sides' commands did not exit alike, so it has no ratio. */
    bool does_less;        /* It is shorter, but holds fewer calls that are each slower. */
    bool fails, is_undecided;
};

/* A scope's name, wherever it was called, or a type of operator. */
struct cli_cause {
    const char *name;
    bool is_first_call;
    double change_ns, share; /* Of self time, and of all that changed in that direction. */
    double values[CLI_SIDES];
};

struct cli_kernel_change {
    const struct cli_row *row;
    const struct cli_row *per_run; /* Null unless its count changed. */
};

/* A fact about the machine or the settings. A side that lacks it has null. */
struct cli_difference {
    const char *key, *values[CLI_SIDES];
};

enum cli_outcome {
    CLI_NO_GATE,
    CLI_PASSED,     /* Every gated row that was tested is shown to be within its limit. */
    CLI_NONE_FOUND, /* None is shown to be beyond it. */
    CLI_FAILED,
    CLI_NOT_JUDGED
};

struct cli_side {
    const char *path;
    const char *candidate; /* Within one benchmark: its name, if only one is on this side. */
    double started_ns;
    size_t device_count, rank_count; /* A trace has 1 or more ranks, and others have 0. */
    bool is_trace, is_undated;
    bool skips_exit_handlers;     /* A process under its command did. */
    const char *may_have_crashed; /* Its name, if nothing says how that one ended; or null. */
    bool has_short_run;           /* Such a run made fewer calls than its others always did. */
    const char *exited_with[UINT8_MAX + 1]; /* Its name, if such a process gave that to exit. */
    bool hides_statuses;                    /* What one of them gave is unknown. */
    bool is_spoiled;                        /* Its figures include runs that failed. */
};

struct cli_comparison {
    const struct cli_rules *rules;
    double tolerance; /* NaN asks for the default. */
    bool is_running;  /* The benchmark goes on, so how it ended is not asked. */

    struct cli_side sides[CLI_SIDES];
    bool is_of_one_benchmark; /* The sides are candidates that took turns in one recording. */
    bool repeats_are_runs;    /* Of a benchmark's commands. */
    bool is_of_models;
    bool runs_differ;  /* A phase, a benchmark or a trace's step ran different numbers of times. */
    double work_ratio; /* The new trace's steps over the base's, and otherwise 1. */
    double rank_ratio; /* The same, of ranks. */

    struct cli_row *rows;            /* A parent stands before its children. */
    struct cli_cause *causes;        /* Largest first. */
    struct cli_difference *settings; /* Once judged, only those that differ. */
    struct cli_difference *shared;   /* The others. */
    struct lw_warning *warnings;
    struct lw_warning *obstacles; /* Why the gate cannot pass, each with its remedy. */
    size_t row_count, cause_count, setting_count, shared_count, warning_count, obstacle_count;

    struct cli_kernel_change *kernel_changes; /* Largest first. */
    size_t kernel_change_count;
    struct cli_functions functions;

    const struct cli_row *headline; /* Null if the two have no time in common. */
    /* The same, but beside a GPU's figure it is the step or the wall time, which scopes explain. */
    const struct cli_row *host_headline;
    enum cli_outcome outcome;
    const char *failure;              /* The error that stopped a benchmark, or null. */
    size_t tested, failed, undecided; /* Of the gated rows, without twins. */

    struct lw_strings strings;
    struct lw_index row_places;
    size_t likely_row; /* The one after that which was placed last. */
};

static inline bool cli_row_is_in(const struct cli_row *row, int side)
{
    return row->sides[side].repeat_count > 0;
}

static inline bool cli_row_is_in_both(const struct cli_row *row)
{
    return cli_row_is_in(row, CLI_BASE) && cli_row_is_in(row, CLI_NEW);
}

static inline bool cli_row_is_of_calls(const struct cli_row *row)
{
    return row->kind >= CLI_ROW_FIRST_CALL && row->kind <= CLI_ROW_P99;
}

static inline bool cli_row_is_of_gpu(const struct cli_row *row)
{
    return row->kind == CLI_ROW_DEVICE || row->kind == CLI_ROW_KERNEL;
}

static inline bool cli_is_of_traces(const struct cli_comparison *comparison)
{
    return comparison->sides[CLI_BASE].is_trace || comparison->sides[CLI_NEW].is_trace;
}

static inline bool cli_ranks_differ(const struct cli_comparison *comparison)
{
    size_t base = comparison->sides[CLI_BASE].rank_count,
           new = comparison->sides[CLI_NEW].rank_count;
    return base > 0 && new > 0 && base != new;
}

/* Neither a time nor a size. */
static inline bool cli_row_is_plain(const struct cli_row *row)
{
    return row->kind == CLI_ROW_VALUES || row->kind == CLI_ROW_COUNTER;
}

/* The sides did different things, so more runs would not help. */
static inline bool cli_row_is_incomparable(const struct cli_row *row)
{
    return row->untested && (!row->untested->remedy || row->tokens_differ);
}

static inline bool cli_row_is_gated(const struct cli_row *row)
{
    return row->role >= CLI_ROLE_GATED;
}

/* Runs or calls in a repeat. */
static inline double cli_mean_count(const struct cli_figures *figures)
{
    return figures->count / (double)figures->repeat_count;
}

/* New less base, where an absent side counts as 0. */
static inline double cli_row_change(const struct cli_row *row)
{
    return row->sides[CLI_NEW].value - row->sides[CLI_BASE].value;
}

/* How much worse it is, as a fraction, at the better end of its interval and at the worse. */
static inline struct lw_interval cli_row_harm(const struct cli_row *row)
{
    return row->is_higher_better ? (struct lw_interval){1 - row->ratio.high, 1 - row->ratio.low}
                                 : (struct lw_interval){row->ratio.low - 1, row->ratio.high - 1};
}

/* Null for none. */
static inline const struct cli_row *cli_row_parent(const struct cli_comparison *comparison,
                                                   const struct cli_row *row)
{
    return row->parent == LW_NO_INDEX ? NULL : &comparison->rows[row->parent];
}

/* Each reads what it is given, and judges it by `rules`. The second sets a benchmark's later
 * candidates against its first. They return CLI_OK, or print the cause and return CLI_ERROR.
 * Free the comparison either way. */
int cli_compare_paths(struct cli_comparison *comparison, const char *base, const char *new);
int cli_compare_candidates(struct cli_comparison *comparison, const char *path);

/* For a benchmark that stopped before it had anything to judge. `cause` may be null. */
void cli_compare_nothing(struct cli_comparison *comparison, const char *cause);

/* For a peak of the whole program, the new side's same peak in its warm-up. Otherwise NaN. */
double cli_peak_in_warmup(const struct cli_comparison *comparison, const struct cli_row *peak);

void cli_comparison_free(struct cli_comparison *comparison);

/* The renderers. Each returns 0, or a LAPWING_ERROR code if it could not write everything. */
int cli_comparison_print_text(const struct cli_comparison *comparison, FILE *stream);
int cli_comparison_print_markdown(const struct cli_comparison *comparison, FILE *stream);
int cli_comparison_print_json(const struct cli_comparison *comparison, FILE *stream);
int cli_comparison_print_html(const struct cli_comparison *comparison, FILE *stream);

/* The JSON that a page draws from, as web/compare/compared.d.ts describes it. */
int cli_comparison_write_page_data(FILE *stream, const void *comparison);

#endif
