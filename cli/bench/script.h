/* Putting swept values into a command's text, so that the result is both what runs and its name. */
#ifndef LW_CLI_BENCH_SCRIPT_H
#define LW_CLI_BENCH_SCRIPT_H

#include "cli/bench/candidates.h"
#include "cli/shell_words.h"

/* A copy of `text` with each {KEY} replaced, and quoted so that no value is syntax. One that stands
 * alone gives as many words as its value has. The caller frees it. Null without memory. */
char *cli_script_expand(const struct cli_bindings *bindings, const char *text);

/* Whether `at` starts with a backslash that escapes the next byte. `quote` is open, or is 0. */
bool cli_script_is_escape(const char *at, char quote);

/* Opens or closes `*quote`, if the byte does. */
bool cli_script_toggles_quote(char *quote, char byte);

#endif
