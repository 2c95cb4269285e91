/* The options of `run` and `bench` that say what is polled, and how often. */
#ifndef LW_CLI_OPTIONS_POLLING_H
#define LW_CLI_OPTIONS_POLLING_H

#include "cli/launch/polling.h"
#include "cli/options/table.h"

/* As they were typed, or null. */
struct cli_polling_words {
    const char *interval, *gpus;
};

/* They fill a struct cli_polling_words. */
extern const struct cli_option cli_polling_options[];

/* Takes the values of --interval and --gpus, or null for a default.
 * Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int cli_polling_parse(struct cli_polling *polling, const char *interval, const char *gpus);

#endif
