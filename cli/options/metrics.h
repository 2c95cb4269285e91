/* The labels of `lapwing report --format prometheus`. */
#ifndef LW_CLI_OPTIONS_METRICS_H
#define LW_CLI_OPTIONS_METRICS_H

#include <stddef.h>

enum {
    CLI_MOST_LABELS = 16
};

struct cli_labels {
    const char *pairs[CLI_MOST_LABELS + 1]; /* "NAME=VALUE", up to a null. */
    size_t count;
};

/* Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int cli_metrics_add_label(struct cli_labels *labels, char *pair);

#endif
