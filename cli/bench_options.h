/* The options of `lapwing bench`. The command parses them to refuse bad ones early, and its worker
 * parses the same words again. */
#ifndef LW_CLI_BENCH_OPTIONS_H
#define LW_CLI_BENCH_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define CLI_MAX_RANK 32
#define CLI_MAX_THREADS 1024

struct cli_shape {
    size_t rank;
    int64_t sizes[CLI_MAX_RANK];
};

/* Both ends are included. A long double holds every 64-bit integer exactly. */
struct cli_range {
    long double low, high;
};

enum cli_setting_kind {
    CLI_SETTING_SHAPE,
    CLI_SETTING_DIM,
    CLI_SETTING_RANGE,
    CLI_SETTING_INPUT,
    CLI_SETTING_PROVIDER,
    CLI_SETTING_SESSION
};

/* One use of a flag that takes NAME=VALUE. */
struct cli_setting {
    enum cli_setting_kind kind;
    const char *flag; /* Without its dashes. */
    char *name;
    const char *value;
    union {
        struct cli_shape shape;
        struct cli_range range;
        int64_t size;
    } parsed;
};

enum cli_optimize {
    CLI_OPTIMIZE_NONE,
    CLI_OPTIMIZE_BASIC,
    CLI_OPTIMIZE_EXTENDED,
    CLI_OPTIMIZE_ALL
};

struct cli_bench_options {
    const char *model, *output, *runtime_lib, *provider;
    const char *timeline_size, *interval, *gpus, *format; /* Null for the default. */
    char *view;
    bool append, timeline, keep_peak, help;
    uint64_t runs, warmup, seed;
    uint64_t threads; /* 0 leaves the choice to the runtime. */
    enum cli_optimize optimize;
    struct cli_setting *settings;
    size_t setting_count;

    /* After a failed parse: getopt_long's '?' or ':', or else 0 and a message. */
    int bad_option;
    char error[512];
};

/* Skips argv[0], and keeps pointers into the rest. Free the options whether or not it succeeds. */
bool cli_bench_options_parse(struct cli_bench_options *options, int argc, char **argv);
void cli_bench_options_free(struct cli_bench_options *options);

/* Null if that flag was not given for that name. */
const struct cli_setting *cli_bench_setting(const struct cli_bench_options *options,
                                            enum cli_setting_kind kind, const char *name);

const char *cli_optimize_name(enum cli_optimize level);

#endif
