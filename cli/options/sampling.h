/* The options of `run` and `bench` that say what is polled, and how often. */
#ifndef LW_CLI_OPTIONS_SAMPLING_H
#define LW_CLI_OPTIONS_SAMPLING_H

#include "cli/launch/sampling.h"
#include "cli/options/table.h"

/* As they were typed, or null. */
struct cli_sampling_words {
    const char *interval, *gpus;
};

/* They fill a struct cli_sampling_words. */
extern const struct cli_option cli_sampling_options[];

/* Takes the values of --interval and --gpus, or null for a default.
 * Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int cli_sampling_parse(struct cli_sampling *sampling, const char *interval, const char *gpus);

#endif
