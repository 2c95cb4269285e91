/* Turning the text of --command, --setup or --prepare into a program's arguments. */
#ifndef LW_CLI_BENCH_COMMAND_WORDS_H
#define LW_CLI_BENCH_COMMAND_WORDS_H

/* Splits `text` as a shell would, or if `shell` is not null gives its words, then -c and `text`.
 * The list ends in null, and one call of free releases it all. On failure it prints the cause,
 * naming `flag`, and returns null. */
char **cli_command_words(const char *flag, const char *text, const char *shell);

#endif
