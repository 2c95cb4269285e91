/* The loop of `lapwing top`: reading the job, drawing it and taking keys. */
#ifndef LW_CLI_TOP_WATCH_H
#define LW_CLI_TOP_WATCH_H

#include "cli/top/screen.h"

/* Starts from `screen`, whose recording is null for the newest. It prints one screen if asked to
 * by `once`, or without a terminal. Returns CLI_OK, or prints the cause and returns CLI_ERROR. */
int top_watch(const struct top_screen *screen, int64_t interval_ns, bool once);

#endif
