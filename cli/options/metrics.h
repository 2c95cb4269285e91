/* The labels of `lapwing report --format prometheus`. */
#ifndef LW_CLI_OPTIONS_METRICS_H
#define LW_CLI_OPTIONS_METRICS_H

#include "cli/options/table.h"

enum {
    CLI_MOST_LABELS = 16
};

struct cli_labels {
    const char *pairs[CLI_MOST_LABELS + 1]; /* "NAME=VALUE", up to a null. */
    size_t count;
};

/* Adds the value of --label to a struct cli_labels. */
cli_store cli_store_label;

#endif
