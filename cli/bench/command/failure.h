/* Telling the user why a run of a command failed. */
#ifndef LW_CLI_BENCH_COMMAND_FAILURE_H
#define LW_CLI_BENCH_COMMAND_FAILURE_H

#include "cli/bench/command/fork_server.h"

struct cli_step {
    const char *flag; /* Which gave it, such as "--setup"; null for the command itself. */
    const char *name; /* The candidate's, for the command; or else the step's text. */
    char **argv;      /* Null if there is no such step. */
    bool in_shell;    /* `argv` starts with the shell. */
    struct cli_streams streams;
};

/* Prints the cause, the end of the run's error output, and what to try. `when` is such as
 * " in run 3", or empty. */
void cli_step_explain(const struct cli_step *step, const char *when,
                      const struct cli_run_result *result, const struct cli_fork_server *server);

#endif
