/* The fork server's side of cli/bench/command/fork_server.h. */
#ifndef LW_CLI_BENCH_COMMAND_FORK_SERVER_LOOP_H
#define LW_CLI_BENCH_COMMAND_FORK_SERVER_LOOP_H

#include "cli/bench/command/fork_server.h"

/* Answers each request with its result, until the channel closes. SIGCHLD and the `stopping`
 * signals are blocked, and one of the latter ends the present run. */
_Noreturn void cli_fork_server_serve(const struct cli_fork_server *server,
                                     const sigset_t *stopping);

#endif
