/* The options of `run` and `bench` that say what is polled, and how often. */
#ifndef LW_CLI_OPTIONS_SAMPLING_H
#define LW_CLI_OPTIONS_SAMPLING_H

#include "cli/options/table.h"

struct cli_sampling {
    int64_t interval_ns;
    uint64_t gpus;     /* A bit for each visible GPU that is chosen. */
    bool skip_pss;     /* Reading it would disturb timed runs. */
    bool skip_members; /* They would be a chance few of a benchmark's many runs. */
};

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
