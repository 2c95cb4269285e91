/* The kernel does not say whether a signal was sent to a process or to its group. A witness is
 * another member of the group, whose pid nobody is given: what reaches it was sent to all. */
#ifndef LW_CLI_LAUNCH_WITNESS_H
#define LW_CLI_LAUNCH_WITNESS_H

#include "cli/launch/witness/protocol.h"

#include <stdbool.h>

struct cli_witness {
    pid_t pid;
    int channel; /* Readable when there is a report. -1 if there is no witness. */
    bool is_asked;
};

/* If it cannot be started, it reports nothing. */
struct cli_witness cli_witness_start(void);

/* Makes cli_witness_next wait for the reports of all the signals that have come so far. */
void cli_witness_ask(struct cli_witness *witness);

/* False when there is none. By then, the caller has its own copy of each signal to the group. */
bool cli_witness_next(struct cli_witness *witness, struct cli_witness_report *report);

void cli_witness_stop(struct cli_witness *witness);

#endif
