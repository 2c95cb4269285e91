/* The words of `lapwing bench` that follow no flag: models, commands, or the shell of --shell. */
#ifndef LW_CLI_OPTIONS_BENCH_SUBJECTS_H
#define LW_CLI_OPTIONS_BENCH_SUBJECTS_H

#include "cli/options/bench_options.h"

/* Adds them to the options. `after_shell` is the word that followed a bare --shell, or null.
 * `after_dashes` says that they all followed "--", so they may be one command. */
bool cli_subjects_take(struct cli_bench_options *options, int count, char **words,
                       const char *after_shell, bool after_dashes);

/* Whether it is a regular file of 4 bytes or more that begins with `mark`, which has at most 4. */
bool cli_file_starts_with(const char *path, const char *mark);

#endif
