/* Gives a child in our process group the signals that were sent to us alone, and no second copy of
 * those that it had itself. */
#ifndef LW_CLI_LAUNCH_RELAY_H
#define LW_CLI_LAUNCH_RELAY_H

#include "cli/launch/signals.h"
#include "cli/launch/witness.h"

#include <stdint.h>

/* The copies of one signal that we, or the witness, got and the other has not. */
struct cli_copies {
    unsigned count;
    int64_t since_ns;
    pid_t sender;
};

struct cli_relay {
    pid_t child;
    int descriptor;
    struct cli_witness witness;
    struct cli_copies held[NSIG], witnessed[NSIG];
};

/* After the child's fork, or a signal to the group could reach the witness and miss the child.
 * Returns 0 or an errno. */
int cli_relay_open(struct cli_relay *relay, const struct cli_signals *signals, pid_t child);

/* Sleeps until there is a signal to deal with, which may be that of a child's end. */
void cli_relay_step(struct cli_relay *relay);

void cli_relay_close(struct cli_relay *relay);

#endif
