/* Usage: lapwing-generate TEMPLATE OUTPUT
 * Fills in a template of this folder. Only the build runs it. */
#include "packaging/generate.h"

#include "cli/cli.h"

#include "os/output_folder.h"

#include <lapwing/base.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VERSION_MARK "@VERSION@"

static const struct {
    const char *line;
    void (*print)(void);
} parts[] = {
    {"@MAN_MAIN@\n", man_print_main},
    {"@MAN_SUBCOMMANDS@\n", man_print_subcommands},
    {"@BASH_SUBCOMMANDS@\n", bash_print_subcommands},
    {"@BASH_FLAGS@\n", bash_print_flags},
    {"@BASH_VALUES@\n", bash_print_values},
    {"@ZSH_SUBCOMMANDS@\n", zsh_print_subcommands},
    {"@ZSH_FLAGS@\n", zsh_print_flags},
    {"@FISH_RUN_OPTIONS@\n", fish_print_run_options},
    {"@FISH_FLAGS@\n", fish_print_flags},
};

static void print_line(const char *line)
{
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (strcmp(line, parts[i].line) == 0) {
            parts[i].print();
            return;
        }
    }
    const char *mark = strstr(line, VERSION_MARK);
    if (mark)
        printf("%.*s%s", (int)(mark - line), line, lapwing_version());
    fputs(mark ? mark + strlen(VERSION_MARK) : line, stdout);
}

/* The linker starts here. The program has all of the command, whose own main goes unused. */
int __wrap_main(int argc, char **argv); /* NOLINT(*-reserved-identifier,cert-dcl*,*-naming) */

int __wrap_main(int argc, char **argv) /* NOLINT(*-reserved-identifier,cert-dcl*,*-naming) */
{
    lw_os_drop_folder_release(); /* As the command does. */
    if (argc != 3)
        return cli_fail("give a template and the file to write");
    if (!freopen(argv[1], "r", stdin))
        return cli_fail("cannot read %s: %s", argv[1], strerror(errno));
    if (!freopen(argv[2], "w", stdout))
        return cli_fail("cannot write %s: %s", argv[2], strerror(errno));
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;)
        print_line(line);
    free(line);
    if (ferror(stdin) || fflush(stdout) != 0 || ferror(stdout))
        return cli_fail("cannot make %s: %s", argv[2], strerror(errno));
    return CLI_OK;
}
