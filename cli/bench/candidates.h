/* The candidates of `lapwing bench`: each model or command, with each combination of the values
 * of the sweeps that apply to it. */
#ifndef LW_CLI_BENCH_CANDIDATES_H
#define LW_CLI_BENCH_CANDIDATES_H

#include "cli/options/bench_options.h"

/* A sweep's key with one of its values. */
struct cli_binding {
    const char *key, *value;
};

struct cli_bindings {
    struct cli_binding items[CLI_MAX_SWEEPS];
    size_t count;
};

struct cli_candidate {
    char *name;
    double items; /* In each run, or 0. */
    struct cli_bindings bindings;
    /* A command's, with each {KEY} replaced; or null. */
    char *command, *setup, *prepare, *input, *output;
    struct cli_bench_options options; /* A model's own. */
};

struct cli_candidates {
    struct cli_candidate *items;
    size_t count;
};

/* They point into the options. It prints the cause of a failure. Free them in either case. */
bool cli_candidates_make(struct cli_candidates *candidates, struct cli_bench_options *options);
void cli_candidates_free(struct cli_candidates *candidates);

/* The binding whose {KEY} starts `text`, or null. That takes strlen(key) + 2 bytes. */
const struct cli_binding *cli_binding_at(const struct cli_bindings *bindings, const char *text);

/* A copy with each {KEY} replaced, for the caller to free. Null without memory. */
char *cli_bindings_apply(const struct cli_bindings *bindings, const char *text);

#endif
