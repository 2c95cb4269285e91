#include "cli/launch/run_hint.h"

#include "cli/cli.h"
#include "cli/shell_words.h"

#include "text/ascii.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define PLAIN_BYTES NAME_BYTES " %+,-./:=@"
#define SHELL_WORDS                                                                              \
    ". ! { alias case cd command eval exec exit export for if read set source time type ulimit " \
    "umask unset until wait while"

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool is_program(const char *path)
{
    return is_file(path) && access(path, X_OK) == 0;
}

/* Whether the first `length` bytes of `name` are a program that would be found. */
static bool can_start(const char *name, size_t length)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)length, name);
    if (strchr(path, '/'))
        return is_program(path);
    for (const char *folder = getenv("PATH"); folder && *folder; folder += *folder == ':') {
        int used = (int)strcspn(folder, ":");
        snprintf(path, sizeof path, "%.*s%s%.*s", used, folder, used ? "/" : "", (int)length, name);
        if (is_program(path))
            return true;
        folder += used;
    }
    return false;
}

static bool sets_variable(const char *word)
{
    size_t length = strspn(word, NAME_BYTES);
    return length && word[length] == '=' && !lw_is_digit(*word);
}

static bool is_shells_own(const char *text, size_t length)
{
    return lw_is_one_of(*text, "(~$\"'") || lw_is_among(text, length, SHELL_WORDS);
}

/* Such as "lapwing run -o out --". */
static char *quote_options(char *const *argv, char *const *command)
{
    size_t count = (size_t)(command - argv);
    count -= strcmp(command[-1], "--") == 0;
    const char **words = calloc(count + 3, sizeof *words);
    if (!words)
        return NULL;
    words[0] = "lapwing";
    memcpy(words + 1, argv, count * sizeof *words);
    words[count + 1] = "--";
    char *line = cli_shell_words(words);
    free(words);
    return line;
}

/* The parts of the line to suggest, each as a shell would read it. */
struct line {
    const char *options, *program, *arguments;
};

static void suggest(const char *reason, struct line line, const char *prefix, const char *program)
{
    cli_fail("%s: %s %s%s%s%s", reason, line.options, prefix, program, *line.arguments ? " " : "",
             line.arguments);
}

static void suggest_shell(struct line line, const char *text)
{
    char *script = NULL;
    if (asprintf(&script, "%s%s%s", text, *line.arguments ? " " : "", line.arguments) < 0)
        return;
    const char *shell = strcmp(cli_shell_flag_for(script), "--shell") == 0 ? "sh" : "bash";
    char *words = cli_shell_words((const char *const[]){shell, "-c", script, NULL});
    if (words)
        cli_fail("that needs a shell: %s %s", line.options, words);
    free(words);
    free(script);
}

static void explain_file(struct line line, const char *path)
{
    const char *here = strchr(path, '/') ? "" : "./", *dot = strrchr(path, '.');
    if (is_program(path) && *here)
        suggest("to run the one in this folder", line, here, line.program);
    else if (is_program(path))
        cli_fail("the interpreter that it names is missing, or its first line ends in CRLF");
    else if (dot && strcmp(dot, ".py") == 0)
        suggest("name its interpreter", line, "python3 ", line.program);
    else
        cli_fail("make it executable: chmod +x %s && %s %s%s%s%s", line.program, line.options, here,
                 line.program, *line.arguments ? " " : "", line.arguments);
}

static void explain(struct line line, const char *word)
{
    const char *text = word + strspn(word, " \t");
    size_t first = strcspn(text, " \t\n;|&<>");
    bool is_plain = !text[strspn(text, PLAIN_BYTES)];
    bool has_program = first < strlen(word) && can_start(text, first);
    if (is_file(word))
        explain_file(line, word);
    else if (sets_variable(word) && (*line.arguments || !word[first]))
        suggest("to set a variable, put env before it", line, "env ", line.program);
    else if (has_program && is_plain)
        suggest("give each word by itself, without the quotes", line, "", text);
    else if (has_program || sets_variable(text) || is_shells_own(text, first))
        suggest_shell(line, text);
}

void cli_run_hint(char *const *argv, char *const *command)
{
    char *options = quote_options(argv, command);
    char *program = cli_shell_words((const char *const[]){*command, NULL});
    char *arguments = cli_shell_words((const char *const *)command + 1);
    if (options && program && arguments)
        explain((struct line){options, program, arguments}, *command);
    free(arguments);
    free(program);
    free(options);
}
