/* The starter's side of cli/bench/command/starter.h. */
#ifndef LW_CLI_BENCH_COMMAND_STARTER_LOOP_H
#define LW_CLI_BENCH_COMMAND_STARTER_LOOP_H

#include "cli/bench/command/starter.h"

/* Answers each request with its result, until the channel closes. SIGCHLD and the `stopping`
 * signals are blocked, and one of the latter ends the present run. */
_Noreturn void cli_starter_serve(const struct cli_starter *starter, const sigset_t *stopping);

#endif
