/* Sampled functions in a comparison. They are no rows: they explain a change, and no gate judges
 * them. */
#ifndef LW_CLI_COMPARE_FUNCTIONS_H
#define LW_CLI_COMPARE_FUNCTIONS_H

#include "cli/compare/sides.h"

#include "stats/stack_kinds.h"
#include "stats/verdict.h"

enum cli_measure {
    CLI_CPU,
    CLI_BLOCKED, /* Without idle time. */
    CLI_MEASURES
};

/* A function's time of one measure, in one run of the program. */
struct cli_function_time {
    double values[CLI_SIDES];
    double error; /* Half of a 95% interval for their difference, from sampling alone. */
    enum lw_verdict verdict;
    bool stands_out; /* It is proved, or sampling explains neither its change nor its share's. */
    bool moved_with_others; /* Other functions changed the same way, by enough to explain it. */
};

/* A line of a function. An unknown file is empty, and an unknown line 0. */
struct cli_code_place {
    const char *name, *file;
    uint32_t line;
};

/* Its module and places are the new side's, if that has it. */
struct cli_function {
    const char *name, *module;
    const char *home; /* The base name that tells it from others of its name, or null. */
    struct cli_code_place places[CLI_MEASURES]; /* Where it has most of each time. */
    struct cli_code_place origin; /* If it is a library's, its main caller. Or all null. */
    enum lw_function_kind kind;
    bool is_in[CLI_SIDES]; /* It was on some stack. */
    bool is_named;         /* By --by. Its times then include those of its callees. */
    bool is_left_out;      /* By a pattern. */
    struct cli_function_time times[CLI_MEASURES];
};

/* One side's samples, in one run of the program. */
struct cli_samples {
    double runs; /* 0 without stacks. */
    double whole_ns[CLI_MEASURES];
    double sample_ns[CLI_MEASURES]; /* What one sample adds to a figure. */
    double unexplained;             /* The share of the CPU time that has no sample, or NaN. */
    bool is_on_tick;
    bool has_failed_runs;     /* Beside clean ones, from which they cannot be told. */
    struct cli_sampled *list; /* Private to read_functions.c. */
    size_t count;
};

struct cli_function_change {
    const struct cli_function *function;
    enum cli_measure measure;
};

struct cli_functions {
    struct cli_samples sides[CLI_SIDES];
    struct cli_function *list;
    struct cli_function_change *changes; /* Those that stand out or are named, largest first. */
    size_t count, change_count;
    uint64_t matches; /* A bit for each rule that matches any function. */
    bool were_tested;
    bool changed_alike; /* All of them did, so none stands out. */
};

static inline double cli_time_change(const struct cli_function_time *time)
{
    return time->values[CLI_NEW] - time->values[CLI_BASE];
}

static inline const struct cli_function_time *cli_changed_time(struct cli_function_change change)
{
    return &change.function->times[change.measure];
}

#endif
