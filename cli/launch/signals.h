/* Standing between a child and the signals that are meant for it. */
#ifndef LW_CLI_LAUNCH_SIGNALS_H
#define LW_CLI_LAUNCH_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* How signals stood when we started, which is how a child must find them. */
struct cli_signals {
    sigset_t awaited, inherited_mask;
    struct sigaction inherited_child_action;
};

/* Call it before any thread starts. From then on, the `awaited` signals are blocked. */
void cli_signals_take(struct cli_signals *signals);

/* Drops those that are waiting: one meant for the whole group must not end us as well. */
void cli_signals_discard(const struct cli_signals *signals);

void cli_signals_restore(const struct cli_signals *signals);

#endif
