/* Which runtime runs each model of `lapwing bench`, and which options it takes. */
#ifndef LW_CLI_OPTIONS_BENCH_RUNTIMES_H
#define LW_CLI_OPTIONS_BENCH_RUNTIMES_H

#include "cli/options/bench_options.h"

/* As --runtime takes it. Null past the last. */
const char *cli_runtime_choice(size_t runtime);

/* Its worker's file in libexec/lapwing. */
const char *cli_runtime_worker(enum cli_runtime runtime);

/* Gives each candidate's options their runtime, and takes away what is only for other runtimes.
 * An option that is then left with no candidate is an error, which it prints. */
bool cli_runtimes_settle(struct cli_bench_options *const *candidates, size_t count);

#endif
