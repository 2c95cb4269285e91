/* Writing a command so that it is safe both to print and to paste into a shell. */
#ifndef LW_CLI_SHELL_WORDS_H
#define LW_CLI_SHELL_WORDS_H

/* Joins a list that ends in null, quoting where needed. The caller frees it. Null without memory.
 */
char *cli_shell_words(const char *const *words);

#endif
