/* What to type instead, when `lapwing run` could not start its command. */
#ifndef LW_CLI_LAUNCH_RUN_HINT_H
#define LW_CLI_LAUNCH_RUN_HINT_H

/* `argv` is the words from "run" onwards, and `command` points among them. It prints a whole
 * command line with the same options, or the cause, or nothing if it knows neither. */
void cli_run_hint(char *const *argv, char *const *command);

#endif
