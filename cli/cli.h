/* The command's exit statuses, and how it reports errors. */
#ifndef LW_CLI_CLI_H
#define LW_CLI_CLI_H

enum {
    CLI_WANTS_HELP = -1, /* Not an exit status: main then prints the subcommand's help. */
    CLI_OK = 0,
    CLI_REGRESSION = 1,
    CLI_ERROR = 2,
    CLI_NOT_EXECUTABLE = 126, /* These two are as a shell has them. */
    CLI_NOT_FOUND = 127
};

/* Prints "lapwing: MESSAGE" on standard error, with control characters made visible.
 * Returns CLI_ERROR. */
int cli_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The first message that cli_fail printed, or null. */
const char *cli_first_failure(void);

/* Reports getopt_long's '?' or ':' (set opterr to 0, and start the short options with ':'),
 * and points to `lapwing SUBCOMMAND --help`. Returns CLI_ERROR. */
int cli_fail_option(const char *subcommand, int found, char **argv);

/* Prints help or a version on standard output. A failed write is an error. */
int cli_print(const char *text);

#endif
