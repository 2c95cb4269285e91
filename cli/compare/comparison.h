/* The comparison model: all that a renderer knows about two reports. docs/compare.md gives the
 * method. Times are nanoseconds and sizes are bytes. NaN is unknown. */
#ifndef LW_CLI_COMPARISON_H
#define LW_CLI_COMPARISON_H

#include "profile/profile.h"
#include "profile/string_pool.h"
#include "stats/verdict.h"

enum {
    CLI_BASE,
    CLI_NEW,
    CLI_SIDES
};

enum cli_row_kind {
    CLI_ROW_PROGRAM, /* The wall or CPU time of the whole. */
    CLI_ROW_PHASE,
    CLI_ROW_MEMORY,
    CLI_ROW_SCOPE
};

/* A row's figure in one set of processes, over `count` runs or calls. */
struct cli_repeat {
    double started_ns, value, count;
};

/* How a command's timed runs ended. */
struct cli_endings {
    uint64_t statuses[4]; /* A bit for each that was seen, other than 0. */
    double runs, failed;  /* Of those whose status is known. */
};

/* A row in one report. It is absent if it has no repeats. */
struct cli_figures {
    struct cli_repeat *repeats; /* In the order they started. */
    double *runs;               /* Each run's figure, where those are known. */
    size_t repeat_count, run_count;
    struct lw_distribution calls; /* A scope's durations, children included. */
    bool estimated;
    struct cli_endings endings;

    double value; /* The typical one. A scope's is its self time in a repeat. */
    double count; /* Runs or calls, in all. */
    double total; /* A scope's value with those of the scopes under it. */
};

struct cli_row {
    enum cli_row_kind kind;
    const char *name;
    const char *candidate;   /* Null unless there are several. */
    const char *scope_owner; /* For a benchmark's runs, the `candidate` of their scopes. */
    uint32_t parent;         /* A scope's caller or a memory row's phase, or LW_NO_INDEX. */
    bool is_benchmark;       /* The timed runs: `execute`. */
    bool is_of_model;        /* A model's peak, or the scope `operators`: one call is one run. */
    struct cli_figures sides[CLI_SIDES];

    /* New / base. The intervals of all the rows hold together at 95%. */
    struct lw_ratio ratio;
    const char *untested;  /* Why it has no interval, or null. */
    bool paired;           /* The two sides' repeats took turns. */
    bool scaled;           /* Its time was brought to the base's number of runs. */
    bool is_minor;         /* A scope or a phase with too little of the time to be tested. */
    bool is_regrouped;     /* A scope that took over or gave up the time of a child. */
    bool ends_differently; /* The sides' commands did not exit alike, so it has no ratio. */
    bool fails;
};

/* A scope's name, wherever it was called, or a type of operator. */
struct cli_cause {
    const char *name;
    double change_ns, share; /* Of self time, and of all that changed in that direction. */
    double values[CLI_SIDES];
};

/* A fact about the machine or the settings. A side that lacks it has null. */
struct cli_setting {
    const char *key, *values[CLI_SIDES];
};

struct cli_comparison {
    const char *paths[CLI_SIDES];
    double started_ns[CLI_SIDES];
    double fail_above; /* A fraction, or NaN without a gate. */
    double tolerance;
    bool runs_differ; /* The two did different amounts of work. */

    struct cli_row *rows;         /* A parent stands before its children. */
    struct cli_cause *causes;     /* Largest first. */
    struct cli_setting *settings; /* Once judged, only those that differ. */
    struct cli_setting *shared;   /* The others. */
    struct lw_warning *warnings;
    size_t row_count, cause_count, setting_count, shared_count, warning_count;

    const struct cli_row *headline; /* Null if the two have no time in common. */
    size_t tested, failed;
    size_t broken;    /* Those of `failed` whose command has begun to fail. They are not tested. */
    size_t undecided; /* Rows whose interval reaches both sides of `fail_above`. */

    struct lw_strings strings;
    struct lw_index row_places;
};

static inline bool cli_row_is_in(const struct cli_row *row, int side)
{
    return row->sides[side].repeat_count > 0;
}

static inline bool cli_row_is_in_both(const struct cli_row *row)
{
    return cli_row_is_in(row, CLI_BASE) && cli_row_is_in(row, CLI_NEW);
}

/* New less base, where an absent side counts as 0. */
static inline double cli_row_change(const struct cli_row *row)
{
    return row->sides[CLI_NEW].value - row->sides[CLI_BASE].value;
}

/* Reads `paths` and judges every row against `fail_above`.
 * Returns CLI_OK, or prints the cause and returns CLI_ERROR. Free it either way. */
int cli_comparison_make(struct cli_comparison *comparison);
void cli_comparison_free(struct cli_comparison *comparison);

/* The renderers. Each returns 0, or a LAPWING_ERROR code if it could not write everything. */
int cli_comparison_print_text(const struct cli_comparison *comparison, FILE *stream);
int cli_comparison_print_markdown(const struct cli_comparison *comparison, FILE *stream);
int cli_comparison_print_json(const struct cli_comparison *comparison, FILE *stream);
int cli_comparison_print_html(const struct cli_comparison *comparison, FILE *stream);

/* The JSON that a page draws from, as web/compare/compared.d.ts describes it. */
int cli_comparison_write_page_data(FILE *stream, const void *comparison);

#endif
