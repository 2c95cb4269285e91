/* Starting a program in two steps, so that whatever watches it can get ready in between. */
#ifndef LW_CLI_LAUNCH_SPAWN_H
#define LW_CLI_LAUNCH_SPAWN_H

#include "cli/launch/signals.h"

#include <stdint.h>

struct cli_spawn {
    pid_t pid;
    /* The kernel counts the copy of us that the program replaced towards its peak RSS, so a peak
     * up to this says nothing of the program. */
    int64_t inherited_rss;
    int64_t head_start_ns; /* The CPU time that it had used before it was held. */
    int channel;
};

/* Forks a child that waits. It inherits the environment and every descriptor that is not
 * close-on-exec. Each call returns 0 or an errno, and after a failure no child is left. */
int cli_spawn_hold(struct cli_spawn *spawn, char *const *argv, const struct cli_signals *signals);

/* Returns once the program, which is searched for on PATH, has replaced the child. */
int cli_spawn_release(struct cli_spawn *spawn);

void cli_spawn_abandon(struct cli_spawn *spawn);

#endif
