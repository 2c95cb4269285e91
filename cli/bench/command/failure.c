#include "cli/bench/command/failure.h"

#include "cli/bench/command/words.h"
#include "cli/cli.h"
#include "cli/options/bench_options.h"
#include "cli/shell_words.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SHOWN_BYTES = 2000,
    SHOWN_LINES = 10,
    SHELL_CANNOT_RUN = 126,
    SHELL_CANNOT_FIND = 127
};

static void show_last_errors(const struct cli_fork_server *server)
{
    char text[SHOWN_BYTES + 1];
    cli_fork_server_last_errors(server, text, sizeof text);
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

static bool is_shells_own(const char *program)
{
    static const char *const names[] = {".",       ":",    "!",      "{",     "alias",  "cd",
                                        "command", "eval", "exec",   "exit",  "export", "read",
                                        "set",     "type", "ulimit", "umask", "unset",  "wait"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(program, names[i]) == 0)
            return true;
    return strcmp(cli_shell_flag_for(program), "--shell") != 0;
}

static void explain_absence(const struct cli_step *step, bool is_here)
{
    const char *program = step->argv[0];
    if (is_here && access(program, X_OK) == 0)
        cli_fail("'%s' is not on PATH: for the one in this folder, write ./%s", program, program);
    else if (is_here)
        cli_fail(
            "'%s' is not on PATH: for the one in this folder, run chmod +x on it and write ./%s",
            program, program);
    else if (!step->in_shell && is_shells_own(program))
        cli_fail("'%s' is not on PATH, as it is a shell's own command: add %s", program,
                 cli_shell_flag_for(program));
    else
        cli_fail("%s'%s' is not on PATH", step->in_shell ? "the shell " : "", program);
}

static void explain_start(const struct cli_step *step, int error)
{
    const char *program = step->argv[0];
    struct stat file;
    bool is_here = stat(program, &file) == 0 && S_ISREG(file.st_mode);
    if (error == ENOENT && !strchr(program, '/'))
        explain_absence(step, is_here);
    else if (error == ENOENT && is_here)
        cli_fail("the interpreter that '%s' names is missing, or its first line ends in CRLF",
                 program);
    else if (error == ENOEXEC)
        cli_fail("'%s' is not a program for this machine: if it is a script, start it with #!",
                 program);
    else
        cli_fail("%s: %s", program, strerror(error));
}

static void explain_stream(const struct cli_step *step, const struct cli_run_result *result,
                           const char *what)
{
    bool is_input = result->end == CLI_RUN_NO_INPUT;
    const char *path = is_input ? step->streams.input.path : step->streams.output.path;
    cli_fail("cannot open the %s of %s: %s%s%s", is_input ? "input" : "output", what,
             path ? path : "", path ? ": " : "", strerror(result->code));
}

static bool wants_bash(const struct cli_step *step)
{
    return step->in_shell && strcmp(step->argv[0], CLI_DEFAULT_SHELL) == 0 &&
           strcmp(cli_shell_flag_for(step->argv[2]), "--shell") != 0;
}

void cli_step_explain(const struct cli_step *step, const char *when,
                      const struct cli_run_result *result, const struct cli_fork_server *server)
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
        explain_start(step, result->code);
        return;
    case CLI_RUN_NO_INPUT:
    case CLI_RUN_NO_OUTPUT:
        explain_stream(step, result, what);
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
    show_last_errors(server);
    bool never_ran =
        step->in_shell && (result->code == SHELL_CANNOT_RUN || result->code == SHELL_CANNOT_FIND);
    if (result->end == CLI_RUN_EXITED && wants_bash(step))
        cli_fail("if that is bash's syntax, use --shell=bash");
    else if (result->end == CLI_RUN_EXITED && !step->flag && !never_ran)
        cli_fail("if that status is expected, add --ignore-failure");
}
