/* The options of `lapwing bench`. */
#ifndef LW_CLI_OPTIONS_BENCH_OPTIONS_H
#define LW_CLI_OPTIONS_BENCH_OPTIONS_H

#include "cli/options/rules.h"
#include "cli/options/table.h"
#include "worker/settings.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define CLI_MAX_SWEEPS 8
#define CLI_MAX_CANDIDATES 256
#define CLI_DEFAULT_SHELL "/bin/sh"

/* The uses of a flag that may be repeated. */
struct cli_texts {
    const char **items;
    size_t count;
};

/* One --sweep, which owns its texts. */
struct cli_sweep {
    char *key;
    struct cli_texts values;
};

enum cli_runtime {
    CLI_RUNTIME_ONNXRUNTIME,
    CLI_RUNTIME_OPENVINO,
    CLI_RUNTIME_LLAMA,
    CLI_RUNTIME_UNSET
};

struct cli_bench_options {
    struct cli_texts subjects; /* The models, or the commands. */
    bool commands;
    struct cli_sweep sweeps[CLI_MAX_SWEEPS];
    size_t sweep_count;
    struct cli_texts names; /* None, or one for each subject. */

    const char *output, *format, *view, *interval, *gpus; /* Null for the default. */
    bool append;

    bool fixed_runs, fixed_warmup, fixed_seed;
    uint64_t runs, warmup, seed;
    uint64_t min_runs, max_runs; /* These five are 0 for the default. */
    int64_t budget_ns;
    double precision, tolerance;
    const char *items;                      /* Null, or a number once each {KEY} is replaced. */
    struct cli_texts rules[CLI_RULE_KINDS]; /* The values of --fail-above, --by and so on. */

    /* For commands. */
    struct cli_texts setups, prepares; /* None, one, or one for each command, */
    struct cli_texts inputs, outputs;  /* and so are these. */
    struct cli_texts made; /* Commands that were put together from words. They are owned. */
    const char *shell;     /* Null for none. */
    int64_t timeout_ns;    /* 0 for none. */
    bool ignore_failure;

    /* For models. A candidate's own options have its `model`, and its sweeps applied. */
    const char *model, *runtime_lib, *provider;
    const char *timeline_size; /* Null for the default. */
    bool timeline, keep_peak, operators;
    uint64_t threads; /* 0 leaves the choice to the runtime. */
    enum cli_runtime runtime;
    bool runtimes_differ; /* Among the candidates. */
    enum worker_optimize optimize;
    struct worker_language language;
    struct worker_setting *settings;
    size_t setting_count;
};

extern const struct cli_option_group cli_bench_groups[];

/* Returns as cli_options_parse does, and keeps pointers into `argv`. Free the options either way.
 */
int cli_bench_options_parse(struct cli_bench_options *options, int argc, char **argv);
void cli_bench_options_free(struct cli_bench_options *options);

/* Each of these that returns false has printed the cause. */

/* Applies one value of a model's sweep, as if its flag had been given. It keeps `value`. */
bool cli_bench_options_sweep(struct cli_bench_options *options, const char *key, const char *value);

/* Keeps `text`. */
bool cli_texts_add(struct cli_texts *texts, const char *text);

/* The same for a text from malloc, which may have failed. The list owns it. */
bool cli_texts_adopt(struct cli_texts *texts, char *text);

/* Null if that flag was not given for that name. */
const struct worker_setting *cli_bench_setting(const struct cli_bench_options *options,
                                               enum worker_setting_kind kind, const char *name);

/* Adds NAME=VALUE to the settings, or several such as "a=2x3,b=4" for numbers. Keeps `flag`. */
bool cli_bench_setting_add(struct cli_bench_options *options, enum worker_setting_kind kind,
                           const char *flag, const char *text);

/* The same for one, with the two apart. An --input for all inputs has an empty name. */
bool cli_bench_setting_add_pair(struct cli_bench_options *options, enum worker_setting_kind kind,
                                const char *flag, const char *name, const char *value);

#endif
