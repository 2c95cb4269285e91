/* The rows of the options of `lapwing bench`, and what they fill. */
#ifndef LW_CLI_OPTIONS_BENCH_TABLE_H
#define LW_CLI_OPTIONS_BENCH_TABLE_H

#include "cli/options/bench_options.h"
#include "cli/options/polling.h"

/* What the flags showed, for when it is known whether they are for commands or models. */
struct cli_bench_reading {
    struct cli_bench_options options; /* First, so that a group needs no offset for it. */
    struct cli_polling_words polling;
    const char *for_models, *for_commands; /* A flag that only suits those. */
    const char *after_shell;               /* The word after a bare --shell. */
    const char *stream;                    /* The last --output that names one. */
};

/* As much of the subcommand as parsing needs. Its request is a struct cli_bench_reading. */
extern const struct cli_subcommand cli_bench_table;

#endif
