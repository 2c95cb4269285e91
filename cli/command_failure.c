#include "command_failure.h"

#include "cli.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    SHOWN_BYTES = 2000,
    SHOWN_LINES = 10
};

static void show_last_errors(const struct cli_starter *starter)
{
    char text[SHOWN_BYTES + 1];
    cli_starter_last_errors(starter, text, sizeof text);
    const char *lines[SHOWN_LINES];
    size_t count = 0;
    char *rest;
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
        lines[count++ % SHOWN_LINES] = line;
    if (count)
        cli_fail("its error output ended with:");
    for (size_t i = count > SHOWN_LINES ? count - SHOWN_LINES : 0; i < count; i++)
        cli_fail("  %s", lines[i % SHOWN_LINES]);
}

static void explain_start(const char *program, int error)
{
    bool has_path = strchr(program, '/') != NULL, is_here = access(program, F_OK) == 0;
    if (error == ENOENT && !has_path && is_here)
        cli_fail("'%s' is not on PATH: for the one in this folder, write ./%s", program, program);
    else if (error == ENOENT && !has_path)
        cli_fail("'%s' is not on PATH: if it is a shell's own command, add --shell", program);
    else if (error == ENOENT && is_here)
        cli_fail("the interpreter that '%s' names is missing, or its first line ends in CRLF",
                 program);
    else if (error == ENOEXEC)
        cli_fail("'%s' is not a program for this machine: if it is a script, start it with #!",
                 program);
    else
        cli_fail("%s: %s", program, strerror(error));
}

void cli_step_explain(const struct cli_step *step, const char *when,
                      const struct cli_run_result *result, const struct cli_starter *starter)
{
    char what[1024];
    snprintf(what, sizeof what, "%s%s'%.1000s'", step->flag ? step->flag : "",
             step->flag ? " " : "", step->name);
    switch (result->end) {
    case CLI_RUN_EXITED:
        cli_fail("%s exited with status %d%s", what, result->code, when);
        break;
    case CLI_RUN_KILLED:
        cli_fail("%s was ended by a signal%s: %s%s", what, when, strsignal(result->code),
                 result->code == SIGKILL ? ", perhaps for lack of memory" : "");
        break;
    case CLI_RUN_NOT_STARTED:
        cli_fail("cannot start %s%s", what, when);
        explain_start(step->argv[0], result->code);
        return;
    case CLI_RUN_TIMED_OUT:
        cli_fail("%s timed out%s, and was ended with its process group", what, when);
        break;
    case CLI_RUN_WANTS_TERMINAL:
        cli_fail("%s tried to use the terminal%s: it must run without prompts", what, when);
        break;
    case CLI_RUN_INTERRUPTED:
        cli_fail("stopped%s: %s", when, strsignal(result->code));
        return;
    case CLI_RUN_LOST:
        cli_fail("the process that starts the commands has died%s", when);
        return;
    }
    show_last_errors(starter);
    if (result->end == CLI_RUN_EXITED && !step->flag)
        cli_fail("if that status is expected, add --ignore-failure");
}
