/* What passes between a launcher and its witness, on a socket of packets. */
#ifndef LW_CLI_LAUNCH_WITNESS_PROTOCOL_H
#define LW_CLI_LAUNCH_WITNESS_PROTOCOL_H

#include <sys/types.h>

/* Sent for each signal from kill(2). Any byte from the launcher is answered with signal 0, after
 * the reports of all that had come by then. */
struct cli_witness_report {
    int signal;
    pid_t sender;
};

#endif
