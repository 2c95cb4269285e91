/* The starter's side of cli/starter.h. */
#ifndef LW_CLI_STARTER_LOOP_H
#define LW_CLI_STARTER_LOOP_H

#include "starter.h"

/* Answers each request with its result, until the channel closes. SIGCHLD and the `stopping`
 * signals are blocked, and one of the latter ends the present run. */
_Noreturn void cli_starter_serve(const struct cli_starter *starter, const sigset_t *stopping);

#endif
