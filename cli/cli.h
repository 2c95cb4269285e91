/* The command's exit statuses, and how it reports errors. */
#ifndef LW_CLI_CLI_H
#define LW_CLI_CLI_H

#include <stdbool.h>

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

/* The same for a function that returns whether it succeeded. */
#define CLI_REFUSE(...) (cli_fail(__VA_ARGS__), false)

/* The first message that cli_fail printed, or null. */
const char *cli_first_failure(void);

#endif
