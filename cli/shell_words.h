/* Writing a command so that it is safe both to print and to paste into a shell. */
#ifndef LW_CLI_SHELL_WORDS_H
#define LW_CLI_SHELL_WORDS_H

#include <stdio.h>

#define CLI_NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define CLI_BLANKS " \t\r\n"

/* Joins a list that ends in null, quoting where needed. The caller frees it. Null without memory.
 */
char *cli_shell_words(const char *const *words);

/* The text that splits into these words, whatever bytes they hold. The caller frees it. Null
 * without memory. */
char *cli_shell_join(char *const *words, int count);

/* Writes text so that none of it is syntax. `quote` is open, or is 0. */
void cli_shell_put_text(FILE *out, const char *text, size_t length, char quote);

/* For a hint: "--shell", or "--shell=bash" if `text` seems to need more than /bin/sh has. */
const char *cli_shell_flag_for(const char *text);

#endif
