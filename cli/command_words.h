/* Turning the text of --command, --setup or --prepare into a program's arguments. */
#ifndef LW_CLI_COMMAND_WORDS_H
#define LW_CLI_COMMAND_WORDS_H

#include "bench_candidates.h"

/* Splits `text` as a shell would, or if `shell` is not null gives SHELL -c TEXT. Either way, what
 * replaces a {KEY} is never syntax. The list ends in null, and one call of free releases it all.
 * On failure it prints the cause, naming `flag`, and returns null. */
char **cli_command_words(const char *flag, const char *text, const struct cli_bindings *bindings,
                         const char *shell);

#endif
