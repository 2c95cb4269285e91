/* Writing a command so that it is safe both to print and to paste into a shell. */
#ifndef LW_CLI_SHELL_WORDS_H
#define LW_CLI_SHELL_WORDS_H

#define CLI_BLANKS " \t\r\n"

/* Joins a list that ends in null, quoting where needed. The caller frees it. Null without memory.
 */
char *cli_shell_words(const char *const *words);

/* For a hint: "--shell", or "--shell=bash" if `text` seems to need more than /bin/sh has. */
const char *cli_shell_flag_for(const char *text);

#endif
